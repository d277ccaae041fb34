// The frame of the page: sections, the connection to the daemon, and the keyboard.
import { follow, get, Refused, signIn } from "./api.js";
import { emptyState, fill, h, sentence } from "./dom.js";
import { inObsidian, setUpTheme, setVault, switchTheme, tellObsidian, vaultName } from "./host.js";
import { installed } from "./installed.js";
import { suggestions } from "./suggestions.js";
import { undoLast } from "./toast.js";
import { writing } from "./writing.js";

// Each has a `title`, the `path` of its data, an `element`, `count(data)` and `show(data, status)`.
const SECTIONS = [suggestions, installed, writing];
const STALE_RETRY_MS = 3000;
const byId = (id) => document.getElementById(id);
const counts = new Map();
let current = suggestions;
let refreshing = Promise.resolve();
let retry;

function open(section) {
  current = section;
  fill(byId("view"), section.element);
  drawTabs();
}

function drawTabs() {
  const count = (section) => counts.get(section) ?? 0;
  const tab = (section) =>
    h(
      "button",
      { "aria-current": section === current && "page", "data-key": section.title, onclick: () => open(section) },
      section.title,
      count(section) > 0 && h("span.badge", String(count(section))),
    );
  fill(byId("tabs"), SECTIONS.map(tab));
  document.title = count(suggestions) ? `(${count(suggestions)}) amem` : "amem";
}

/** One at a time, so that an older answer never replaces a newer one. */
const refresh = () => (refreshing = refreshing.catch(() => {}).then(loadAll));
const refreshNow = () => refresh().catch(onTrouble);

async function loadAll() {
  const status = await get("/status");
  setVault(status.vault);
  byId("vault").textContent = vaultName();
  const stale = await Promise.all(SECTIONS.map((section) => load(section, status)));
  // No event says that the daemon is no longer busy.
  clearTimeout(retry);
  if (stale.includes(true)) retry = setTimeout(refreshNow, STALE_RETRY_MS);
  showConnection(true, status.notices.join(" "));
  drawTabs();
}

async function load(section, status) {
  try {
    const data = await get(section.path);
    counts.set(section, section.count(data));
    await section.show(data, status);
    return data.stale;
  } catch (error) {
    if (!error.status || error.status === 401) throw error;
    // Trouble in one section leaves the others usable.
    fill(section.element, emptyState(`${section.title} cannot be shown`, h("p", sentence(error.message))));
  }
}

function showConnection(live, message) {
  byId("live").textContent = live ? "Live" : "Offline";
  byId("live").classList.toggle("on", live);
  byId("banner").hidden = !message;
  fill(byId("banner"), message && sentence(message));
}

function onTrouble(error) {
  if (!(error instanceof Refused)) reportError(error);
  if (error.status !== 401) return showConnection(false, `${error.message} This page will reconnect.`);
  showConnection(false);
  tellObsidian({ signedOut: true });
  byId("tabs").hidden = true;
  const advice = "A link to this page works once, and only for a few minutes. Run `amem ui` to get a new one.";
  fill(byId("view"), emptyState("Open this page from amem", h("p", sentence(advice))));
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open) return;
  const section = SECTIONS[Number(event.key) - 1];
  const shared = { t: switchTheme, u: undoLast, "?": () => byId("keys").showModal() };
  const action = section ? () => open(section) : (shared[event.key] ?? current.keys?.[event.key]);
  // A key that is held down may move through the list, but must not approve all of it.
  if (!action || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  action();
}

async function readLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", "/");
  setUpTheme(link.get("theme"));
  suggestions.prefer(link.get("item"));
  if (link.has("ticket")) await signIn(link.get("ticket"));
}

byId("theme").hidden = inObsidian;
byId("theme").addEventListener("click", switchTheme);
byId("help").addEventListener("click", () => byId("keys").showModal());
byId("close-keys").addEventListener("click", () => byId("keys").close());
addEventListener("keydown", onKey);
addEventListener("acted", refreshNow);
// A new link pasted into this tab changes only the hash.
addEventListener("hashchange", () => location.reload());
open(suggestions);
await readLink();
follow(refresh, onTrouble);
