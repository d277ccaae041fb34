// The frame of the page: sections, the connection to the daemon, and the keyboard.
import { follow, get, Refused, signIn } from "./api.js";
import { ask } from "./ask.js";
import { emptyState, fill, h, sentence } from "./dom.js";
import {
  inObsidian,
  remember,
  remembered,
  setUpTheme,
  setVault,
  switchTheme,
  tellObsidian,
  vaultName,
} from "./host.js";
import { installed } from "./installed.js";
import { suggestions } from "./suggestions.js";
import { undoLast, whenActed } from "./toast.js";
import { writing } from "./writing.js";

// Each has a `title` and an `element`. One with data has its `path`, `count(data)` and `show(data, status)`.
// It may have `keys`, `prefer(item)` to bring a row forward, and `poll()` to fetch what else it shows.
const SECTIONS = [suggestions, installed, writing, ask];
const byId = (id) => document.getElementById(id);
const named = (name) => SECTIONS.find(({ title }) => title.toLowerCase() === name);
const scroller = () => current.element.querySelector(".detail") ?? byId("view");
const counts = new Map();
const shown = new Map();
let current = suggestions;
let refreshing = Promise.resolve();
let visits = 0;
let signedOut = false;

function open(section) {
  current = section;
  remember("sessionStorage", "section", section.title.toLowerCase());
  fill(byId("view"), section.element);
  drawTabs();
  takeFocus();
}

/** So that PageDown and the arrows scroll. */
const takeFocus = () => (current.element.querySelector("[autofocus]") ?? scroller()).focus({ preventScroll: true });

function drawTabs() {
  const count = (section) => counts.get(section) ?? 0;
  const tab = (section) =>
    h(
      "button",
      { "aria-current": section === current && "page", "data-key": section.title, onclick: () => open(section) },
      section.title,
      count(section) > 0 && h("span.badge", String(count(section))),
    );
  const state = JSON.stringify([current.title, ...SECTIONS.map(count)]);
  if (state !== shown.get("tabs")) fill(byId("tabs"), SECTIONS.map(tab));
  shown.set("tabs", state);
  document.title = count(suggestions) ? `(${count(suggestions)}) amem` : "amem";
}

/** One at a time, so that an older answer never replaces a newer one. */
const refresh = () => (refreshing = refreshing.catch(() => {}).then(loadAll));

async function loadAll() {
  const status = await get("/status");
  setVault(status.vault);
  byId("vault").textContent = vaultName();
  await Promise.all(SECTIONS.map((section) => load(section, status)));
  showConnection(true, status.notices.join(" "));
  drawTabs();
}

async function load(section, status) {
  const visit = visits;
  try {
    if (section.path) {
      const data = await get(section.path);
      // It may have been read before the action that led the user here.
      if (visit !== visits) return;
      counts.set(section, section.count(data));
      // Drawing again would lose a text selection.
      const state = JSON.stringify([data, status.notes]);
      if (state !== shown.get(section)) await section.show(data, status);
      shown.set(section, state);
    }
    await section.poll?.();
  } catch (error) {
    if (!error.status || error.status === 401) throw error;
    // If the whole daemon is in trouble by now, this throws, and the banner says it once.
    await get("/status");
    // Trouble in one section leaves the others usable.
    shown.delete(section);
    fill(section.element, emptyState(`${section.title} cannot be shown`, h("p", sentence(error.message))));
  }
}

function showConnection(live, message = "") {
  byId("live").textContent = live ? "Live" : "Offline";
  byId("live").classList.toggle("on", live);
  byId("banner").hidden = !message;
  if (message !== shown.get("banner")) fill(byId("banner"), sentence(message));
  shown.set("banner", message);
}

function onTrouble(error) {
  if (!(error instanceof Refused)) reportError(error);
  if (error.status !== 401) return showConnection(false, `${error.message} This page will reconnect.`);
  signedOut = true;
  showConnection(false);
  tellObsidian({ signedOut: true });
  byId("tabs").hidden = true;
  const advice = "A link to this page works once, and only for a few minutes. Run `amem ui` to get a new one.";
  fill(byId("view"), emptyState("Open this page from amem", h("p", sentence(advice))));
}

function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (signedOut || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  const section = SECTIONS[Number(event.key) - 1];
  const shared = { t: switchTheme, u: undoLast, "?": () => byId("keys").showModal() };
  const action = section ? () => open(section) : (shared[event.key] ?? current.keys?.[event.key]);
  // A key that is held down may move through the list, but must not approve all of it.
  if (!action || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  action();
}

function go({ section, item }) {
  const wanted = named(section) ?? suggestions;
  if (!wanted.element.isConnected) open(wanted);
  visits++;
  if (!item) return;
  current.prefer?.(item);
  shown.delete(current);
}

async function start() {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", "/");
  setUpTheme(link.get("theme"));
  const isReload = !link.get("section") && !link.get("item");
  go({ section: isReload ? remembered("sessionStorage", "section") : link.get("section"), item: link.get("item") });
  if (link.has("ticket")) await signIn(link.get("ticket"));
  await refresh().catch(onTrouble);
  if (isReload) scroller().scrollTop = Number(remembered("sessionStorage", "scroll"));
  if (document.activeElement.matches("body, main")) takeFocus();
  if (!signedOut) follow(refresh, onTrouble);
}

byId("theme").hidden = inObsidian;
byId("theme").addEventListener("click", switchTheme);
byId("help").addEventListener("click", () => byId("keys").showModal());
byId("close-keys").addEventListener("click", () => byId("keys").close());
addEventListener("keydown", onKey);
addEventListener("pagehide", () => remember("sessionStorage", "scroll", scroller().scrollTop));
addEventListener("go", ({ detail }) => {
  go(detail);
  refresh().catch(onTrouble);
});
// A new link pasted into this tab changes only the hash.
addEventListener("hashchange", () => location.reload());
whenActed(() => refresh().catch(onTrouble));
start();
