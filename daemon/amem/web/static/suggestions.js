// The ranked list of suggestions, and what can be done with the chosen one.
import { get, post } from "./api.js";
import { emptyState, fill, fold, h, plural, sentence } from "./dom.js";
import { CRITERIA, draftSheet, facts, VIEWS } from "./draft.js";
import { noteLink, pathInVault } from "./host.js";
import { act, toast } from "./toast.js";

const OPEN_STATES = { draft: "", update_waiting: "Update", refused: "Refused", queued: "No draft yet" };
const MOST_LISTED = 40;
const element = h(".section");
const tasksNotice = h("p.notice.tasks");
const rail = h("nav.rail", { "aria-label": "Suggestions" });
const detail = h(".detail", { tabindex: "-1" });
const split = h(".split", rail, detail);

let board = null;
let chosen = null; // a slug
let preferred = null; // a slug to choose once it is in the list
let shown = null; // the rendered draft on the screen; an approval names its hash
let superseded = false; // the draft has changed since it was opened
let view = VIEWS[0];
let drawn = "";

const allOpen = (data) => data?.suggestions.filter(({ state }) => state in OPEN_STATES) ?? [];
const openOnes = () => allOpen(board).filter(({ state }, place) => state !== "queued" || place < MOST_LISTED);
const chosenOne = () => openOnes().find(({ slug }) => slug === chosen);

export const suggestions = {
  title: "Suggestions",
  path: "/suggestions",
  element,
  count: (data) => allOpen(data).filter(({ draft }) => draft).length,
  prefer: (slug) => (preferred = slug),
  keys: { j: () => step(1), k: () => step(-1), v: nextView, a: approve, d: dismiss },

  async show(data, status) {
    const place = Math.max(0, openOnes().indexOf(chosenOne()));
    board = data;
    drawTasks(status.tasks);
    const list = openOnes();
    if (!list.length) {
      chosen = shown = null;
      return fill(element, tasksNotice, nothingWaiting(status));
    }
    if (!element.contains(split)) fill(element, tasksNotice, split);
    const wanted = list.find(({ slug }) => slug === preferred) ?? chosenOne() ?? list[Math.min(place, list.length - 1)];
    if (wanted.slug === preferred) preferred = null;
    await choose(wanted.slug);
  },
};

function drawTasks({ open, tokens, how_to_run }) {
  tasksNotice.hidden = !open;
  const cost = `${plural(open, "task")} for a model, about ${tokens.toLocaleString("en")} tokens.`;
  fill(tasksNotice, h("span", sentence(`${cost} ${how_to_run}`)));
}

async function choose(slug) {
  chosen = slug;
  drawRail();
  let latest = null;
  try {
    if (chosenOne().state !== "queued") latest = await get(`/skills/${slug}/rendered`);
  } catch (error) {
    if (slug !== chosen) return;
    drawn = "";
    shown = null;
    const why = h("p", sentence(error.message));
    return fill(detail, emptyState("This draft cannot be shown", why, h("button", { onclick: dismiss }, "Dismiss")));
  }
  if (slug !== chosen || !chosenOne()) return;
  const same = latest && shown?.skill.slug === slug;
  // The text does not change under its reader, who would approve what they have not read.
  superseded = same && (superseded || shown.skill.hash !== latest.skill.hash);
  // Unless one of its notes has left, and may have turned private; the reader must still take note.
  if (!superseded || shown.skill.notes.some((path) => !latest.skill.notes.includes(path))) shown = latest;
  if (!same) view = latest?.skill.diff && latest.skill.installed.length ? "Changes" : VIEWS[0];
  drawDetail();
  if (!same) detail.scrollTop = 0;
}

function step(by) {
  const next = openOnes()[openOnes().indexOf(chosenOne()) + by];
  if (!next) return;
  choose(next.slug);
  rail.querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
  // So that Space and the arrows scroll the draft.
  detail.focus();
}

function setView(name) {
  view = name;
  drawDetail();
}

function nextView() {
  if (shown) setView(VIEWS[(VIEWS.indexOf(view) + 1) % VIEWS.length]);
}

const canApprove = () => shown?.skill.slug === chosen && !superseded && shown.skill.grade?.passes;

const undoer =
  (slug, verb = "undo") =>
  () =>
    act(async () => {
      const { message } = await post(`/skills/${slug}/${verb}`);
      toast(verb === "undo" ? message : `${slug} is no longer installed.`);
      preferred = slug;
    });

function approve() {
  if (!canApprove()) return;
  const { slug, hash } = shown.skill;
  act(async () => {
    const result = await post(`/skills/${slug}/approve`, { hash });
    if (result.refusal) throw new Error(result.refusal);
    const [done, back] = result.status === "installed" ? ["Installed", "remove"] : ["Updated", "undo"];
    toast([`${done} ${slug}.`, ...result.warnings].join(" "), { undo: undoer(slug, back) });
  });
}

function dismiss() {
  const slug = chosen;
  if (!slug) return;
  act(async () => {
    const dismissed = await post(`/skills/${slug}/dismiss`);
    toast(`Dismissed ${slug}.`, { undo: undoer(dismissed.slug) });
  });
}

const drafter =
  (target, recurring = false) =>
  () =>
    act(async () => {
      const result = await post("/drafts", { targets: [target], recurring });
      if (result.status !== "draft") throw new Error([result.refusal, ...result.reasons].join(" "));
      preferred = result.slug;
    });

function drawRail() {
  const item = ({ slug, title, notes, grade, state, judged, requested }, place) =>
    h(
      "li",
      h(
        "button.item",
        { "aria-current": slug === chosen && "true", "data-key": slug, onclick: () => choose(slug) },
        h("span.rank", String(place + 1)),
        h("span.title", title),
        h(
          "span.small.muted",
          plural(notes.length, "note"),
          !judged && !requested && state !== "update_waiting" && " · not judged",
          grade && ` · ${grade.checked} `,
          OPEN_STATES[state] && [
            " ",
            h(state === "update_waiting" ? "span.badge.good" : "span.badge.warn", OPEN_STATES[state]),
          ],
        ),
      ),
    );
  const unlisted = allOpen(board).length - openOnes().length;
  const later = (title, rows) => rows.length > 0 && h("section.later", h("h2.label", title), h("ul.plain", rows));
  fill(
    rail,
    h("h2.label", "Waiting for you"),
    h("ol.plain", openOnes().map(item)),
    unlisted > 0 && h("p.unlisted.small.muted", sentence(`And ${unlisted} more; \`amem clusters\` lists them.`)),
    later(
      "Nearly there",
      board.near_misses.map((miss) => nearMiss(miss, false)),
    ),
    later("Single notes", board.how_tos.filter(({ why }) => why).map(howToRow)),
    later("Covered", board.covered.map(coveredRow)),
    later("Dismissed", board.dismissed.map(dismissedRow)),
  );
}

function nearMiss({ cluster, title, checks }, open) {
  const failed = Object.entries(checks).filter(([, { ok }]) => !ok);
  const lacks = failed.map(([name]) => `not ${CRITERIA[name].toLowerCase()}`).join(", ");
  const reasons = failed.map(([, { reason }]) => h("p.small.muted", sentence(reason)));
  return h("li.miss", fold(cluster, [title, h("span.small.muted", `${lacks} yet`)], reasons, open));
}

const howToRow = ({ path, title, steps, why }) =>
  h(
    "li.spread",
    h("div", noteLink(path, title), h("p.small.muted", why || plural(steps, "step"))),
    h("button", { "data-key": path, onclick: drafter(path, true) }, "Draft a skill"),
  );

const coveredRow = ({ title, skill }) => h("li", title, h("p.small.muted", `${skill} does this`));

const dismissedRow = (slug) =>
  h(
    "li.spread",
    h("span.muted", slug),
    h("button.small", { "data-key": `restore ${slug}`, onclick: undoer(slug) }, "Restore"),
  );

function drawDetail() {
  const suggestion = chosenOne();
  // Most events change nothing here, and drawing again would lose a text selection.
  const state = JSON.stringify([suggestion, shown, superseded, view]);
  if (state === drawn) return;
  drawn = state;
  const { title, slug, draft, edited, refusal, cluster, new_version } = suggestion;
  // The second click of a double click would land on the next suggestion.
  const once = (action) => (event) => event.detail < 2 && action();
  const key = (letter) => h("kbd", { "aria-hidden": "true" }, letter);
  const showNewer = () => {
    shown = null;
    choose(slug);
  };
  fill(
    detail,
    h(
      "article",
      h(
        "header.head",
        h(
          ".spread",
          h(
            "div",
            h("h1", title),
            h(
              "p.small.muted",
              h("code", slug),
              edited && (draft === new_version ? " · without your edits" : " · edited by you"),
              pathInVault(draft) && [" · ", noteLink(pathInVault(draft), "Edit in Obsidian")],
            ),
          ),
          h(
            ".actions",
            h("button", { "data-key": "dismiss", onclick: once(dismiss) }, "Dismiss", key("d")),
            shown
              ? h(
                  "button.primary",
                  { "data-key": "approve", disabled: !canApprove(), onclick: once(approve) },
                  "Approve",
                  key("a"),
                )
              : h("button.primary", { "data-key": "draft", onclick: drafter(cluster) }, "Make the draft"),
          ),
        ),
        superseded &&
          h(
            "p.notice",
            { role: "alert" },
            "This draft has changed since you opened it.",
            h("button", { onclick: showNewer }, "Show the new version"),
          ),
      ),
      refusal && h("p.notice", h("span", sentence(refusal))),
      new_version &&
        h(
          "p.notice",
          "The notes have changed since you edited this draft.",
          noteLink(pathInVault(new_version), "Open amem's new version"),
        ),
      shown && h("p.description", shown.description),
      facts(suggestion, shown),
      shown && draftSheet(shown, view, setView),
    ),
  );
}

function nothingWaiting(status) {
  const card = (title, rows) =>
    rows.length > 0 && h("section.card.stack", h("h2.label", title), h("ul.plain.rows", rows));
  if (board.stale)
    return emptyState("Reading your vault", h("p", "Suggestions appear here as soon as the index is ready."));
  return emptyState(
    "Nothing to review",
    h(
      "p",
      `amem is watching ${plural(status.notes, "note")}. When several of them describe the same job step by step, ` +
        "it drafts a skill, and the draft appears here at once. Nothing is installed until you approve it.",
    ),
    card(
      "Nearly there",
      board.near_misses.map((miss) => nearMiss(miss, true)),
    ),
    card("Single notes that would make a skill", board.how_tos.map(howToRow)),
    card("Covered by a skill that you have", board.covered.map(coveredRow)),
    card("Dismissed", board.dismissed.map(dismissedRow)),
    !board.how_tos.length && h("p.small", sentence("To start from one note, run `amem compile-skill NOTE --draft`.")),
  );
}
