// The ranked list of suggestions, and what can be done with the chosen one.
import { get, post } from "./api.js";
import { askForName, correctionButtons } from "./corrections.js";
import { emptyState, fill, go, h, plural, sentence } from "./dom.js";
import { draftSheet, VIEWS } from "./draft.js";
import { conflictCard, editOf } from "./editor.js";
import { facts } from "./facts.js";
import { noteLink, pathInVault, remember, remembered } from "./host.js";
import { bringBack, draftAnyNote, draftFrom, runnersUp } from "./runners_up.js";
import { pollTasks, tasksBar } from "./tasks.js";
import { act, toast } from "./toast.js";

const OPEN_STATES = ["draft", "update_waiting", "refused", "queued"];
const WRITING = { outline: "Outline", written: "Written", reviewed: "Reviewed" };
const MOST_LISTED = 40;
const MORE = "…"; // in place of a slug: all that has no draft
const rail = h("nav.rail", { "aria-label": "Suggestions", onkeydown: onArrow });
const detail = h(".detail", { tabindex: "-1" });
const split = h(".split", rail, detail);
const element = h(".section", tasksBar, split);

let board = null;
let vault = null;
let chosen = remembered("sessionStorage", "suggestion"); // a slug
let mayMoveOn = true; // the user has acted, and expects the next suggestion if this one has gone
let shown = null; // the rendered draft on the screen; an approval names its hash
let superseded = false; // the draft has changed since it was opened
let readings = 0; // counts requests for the draft, so that only the last is shown
let view = VIEWS[0];
let drawn = "";

const allOpen = (data) => data?.suggestions.filter(({ state }) => OPEN_STATES.includes(state)) ?? [];
const openOnes = () => allOpen(board).filter(({ state }, place) => state !== "queued" || place < MOST_LISTED);
const chosenOne = () => openOnes().find(({ slug }) => slug === chosen);
const places = () => [...openOnes().map(({ slug }) => slug), MORE];
let place = 0;

export const suggestions = {
  title: "Suggestions",
  path: "/suggestions",
  element,
  count: (data) => allOpen(data).filter(({ draft }) => draft).length,
  keys: { j: () => step(1), k: () => step(-1), v: nextView, a: approve, d: dismiss },

  /** Its draft is read anew, since the user has changed it or asked for it. */
  prefer(slug) {
    [chosen, shown, mayMoveOn, drawn] = [slug, null, true, ""];
    readings++;
    // Until then, a click on it could do nothing.
    detail.querySelector("[data-key=approve]")?.setAttribute("disabled", "");
  },

  show(data, status) {
    mayMoveOn ||= !openOnes().length;
    [board, vault] = [data, status];
    if (!element.contains(split)) fill(element, tasksBar, split);
  },

  async poll() {
    const list = openOnes();
    if (!list.length) chosen = null;
    else if (mayMoveOn && !places().includes(chosen)) chosen = list[Math.min(place, list.length - 1)].slug;
    mayMoveOn = !list.length;
    await Promise.all([choose(chosen), pollTasks()]);
  },
};

async function choose(slug) {
  const reading = ++readings;
  chosen = slug;
  remember("sessionStorage", "suggestion", slug);
  place = chosenOne() ? places().indexOf(slug) : place;
  drawRail();
  let latest = null;
  try {
    if (chosenOne()?.draft) latest = await get(`/skills/${slug}/rendered`);
  } catch (error) {
    if (!error.status || reading !== readings) return;
    shown = null;
    const why = h("p", sentence(error.message));
    return draw(error.message, () =>
      emptyState("This draft cannot be shown", why, h("button", { onclick: dismiss }, "Dismiss")),
    );
  }
  if (reading !== readings) return;
  const same = latest && shown?.skill.slug === slug;
  // The text does not change under its reader, who would approve what they have not read.
  superseded = same && (superseded || shown.skill.hash !== latest.skill.hash);
  // Unless one of its notes has left, and may have turned private; the reader must still take note.
  if (!superseded || shown.skill.notes.some((path) => !latest.skill.notes.includes(path))) shown = latest;
  if (detail.dataset.slug !== String(slug)) {
    view = editOf(slug)?.view ?? (latest?.skill.diff ? "Changes" : VIEWS[0]);
    detail.dataset.slug = slug;
    detail.scrollTop = 0;
  }
  drawDetail();
}

function step(by) {
  const next = places()[places().indexOf(chosen) + by];
  if (!next || !openOnes().length) return;
  choose(next);
  rail.querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
  // So that Space and the arrows scroll the draft.
  detail.focus();
}

/** The list is one stop for Tab, and the arrows move in it. */
function onArrow(event) {
  const by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  step(by);
  rail.querySelector("[aria-current]")?.focus();
}

function setView(name) {
  view = name;
  drawDetail();
}

function nextView() {
  if (shown && !editOf(chosen)) setView(VIEWS[(VIEWS.indexOf(view) + 1) % VIEWS.length]);
}

const canApprove = () =>
  shown?.skill.slug === chosen && !superseded && !editOf(chosen) && shown.skill.grade.passes && !shown.skill.obstacle;

function approve() {
  if (!canApprove()) return;
  const { slug, title, revision } = chosenOne();
  const { hash } = shown.skill;
  act(async () => {
    const done = await post(`/skills/${slug}/approve`, { hash, revision });
    const isNew = done.status === "installed";
    const undo = () =>
      act(async () => {
        const seen = { revision: done.revision };
        await (isNew
          ? post(`/skills/${slug}/remove`, { ...seen, keep_draft: true })
          : post(`/skills/${slug}/undo`, seen));
        toast(isNew ? `“${title}” is no longer installed.` : `“${title}” is as it was before the update.`);
        go("suggestions", slug);
      });
    const text = [`${isNew ? "Installed" : "Updated"} “${title}”.`, ...done.warnings].join(" ");
    toast(text, { undo, label: isNew ? "Undo the install" : "Undo the update" });
    mayMoveOn = true;
  });
}

function dismiss() {
  if (!chosenOne() || superseded || detail.dataset.slug !== chosen) return;
  const { slug, title, revision, state } = chosenOne();
  act(async () => {
    const done = await post(`/skills/${slug}/dismiss`, { revision });
    const what = state === "update_waiting" ? `this update of “${title}”` : `“${title}”`;
    toast(`Dismissed ${what}.`, { undo: () => bringBack({ ...done, title }), label: "Undo: bring it back" });
    mayMoveOn = true;
  });
}

let drawnRail = "";

function drawRail() {
  const state = JSON.stringify([openOnes(), chosen]);
  if (state === drawnRail) return;
  drawnRail = state;
  const stop = places().includes(chosen) ? chosen : places()[0];
  const entry = (slug, ...content) =>
    h(
      "li",
      h(
        "button.item",
        {
          "aria-current": slug === chosen && "true",
          "data-key": slug,
          tabindex: slug === stop ? 0 : -1,
          onclick: () => choose(slug),
        },
        content,
      ),
    );
  const item = (suggestion, at) =>
    entry(
      suggestion.slug,
      h("span.rank", String(at + 1)),
      h("span.title", suggestion.title),
      h("span.small.muted.why", worthHaving(suggestion)),
      h("span.small.titled", badges(suggestion)),
    );
  const more = entry(
    MORE,
    h("span.rank", "+"),
    h("span.title", "More"),
    h("span.small.muted", "Any note, near misses, dismissed"),
  );
  rail.hidden = !openOnes().length;
  fill(rail, h("h2.label", "Waiting for you"), h("ol.plain", openOnes().map(item), more));
}

function worthHaving({ why, state, requested, checks }) {
  if (state === "update_waiting") return "The draft differs from the skill that you installed.";
  if (why) return why;
  return requested || !checks.recurring
    ? "You asked for this draft."
    : `${checks.recurring.reason} ${checks.procedural.reason}`;
}

const badges = ({ state, grade, judged, requested, draft }) => [
  state === "update_waiting" ? h("span.badge.good", "Update") : !judged && !requested && h("span.badge", "Not judged"),
  grade && h(grade.writing === "reviewed" ? "span.badge.good" : "span.badge", WRITING[grade.writing]),
  grade?.passes === false && h("span.badge.warn", "Needs mending"),
  !draft && h("span.badge.warn", "No draft yet"),
];

/** Most changes are elsewhere, and drawing again would lose a text selection. */
function draw(state, content) {
  if (JSON.stringify(state) === drawn) return;
  drawn = JSON.stringify(state);
  fill(detail, content());
}

function drawDetail() {
  const suggestion = chosenOne();
  if (suggestion) {
    const others = openOnes().filter(({ slug, state }) => slug !== chosen && state !== "update_waiting");
    draw([suggestion, others, shown, superseded, view, Boolean(editOf(chosen))], () => article(suggestion, others));
  } else if (chosen === MORE || !chosen) draw([board, vault.notes], more);
  else
    draw(chosen, () =>
      emptyState(
        "This suggestion no longer waits",
        h("p", "It was dealt with elsewhere, or its notes changed. Choose another."),
      ),
    );
}

function article(suggestion, others) {
  const { new_version } = suggestion;
  return h(
    "article",
    head(suggestion),
    shown?.skill.obstacle && obstacleNotice(suggestion, shown.skill.obstacle),
    new_version &&
      h(
        "p.notice",
        "The notes have changed, and your edits could not be merged with that.",
        noteLink(pathInVault(new_version), "Open amem's new version"),
      ),
    shown && [
      shown.conflicts.map((conflict) => conflictCard(shown.skill, conflict)),
      h("p.description", shown.description),
    ],
    facts(suggestion, shown, !superseded && correctionButtons(suggestion, others)),
    shown && draftSheet(shown, view, setView),
  );
}

function head({ title, slug, draft, edited, cluster, new_version }) {
  const key = (letter) => h("kbd", { "aria-hidden": "true" }, letter);
  const showNewer = h(
    "button",
    { "data-key": "newer", onclick: () => go("suggestions", slug) },
    "Show the new version",
  );
  return h(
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
          editOf(slug) && " · save or cancel your edit to approve it",
        ),
      ),
      h(
        ".actions",
        h("button", { "data-key": "dismiss", disabled: Boolean(superseded), onclick: dismiss }, "Dismiss", key("d")),
        draft
          ? h(
              "button.primary",
              { "data-key": "approve", disabled: !canApprove(), onclick: approve },
              "Approve",
              key("a"),
            )
          : h("button.primary", { "data-key": "draft", onclick: () => draftFrom(cluster) }, "Make the draft"),
      ),
    ),
    superseded && h("p.notice", { role: "alert" }, "This draft has changed since you opened it.", showNewer),
  );
}

function obstacleNotice(suggestion, { kind, cause, advice }) {
  const button = (label, onclick) => h("button", { "data-key": "way on", onclick }, label);
  const [text, wayOn] = {
    budget: ["", button("Look over your skills", () => go("installed"))],
    edited: [
      "To replace it, remove it first; your version can be brought back.",
      button("Open it", () => go("installed", suggestion.slug)),
    ],
    name: ["", button("Choose another name", () => askForName(suggestion))],
  }[kind] ?? [advice];
  return h("p.notice", h("span", sentence(`${cause} ${text}`)), wayOn);
}

function more() {
  const unlisted = allOpen(board).length - openOnes().length;
  if (chosen === MORE)
    return h(
      ".column",
      h(".spread", h("h1", "More"), draftAnyNote()),
      unlisted > 0 && h("p.muted", `${plural(unlisted, "more suggestion")} will move up as you work through the list.`),
      runnersUp(board),
    );
  if (board.stale)
    return emptyState("Reading your vault", h("p", "Suggestions appear here as soon as the index is ready."));
  const how =
    "When several notes describe the same job step by step, amem drafts a skill, and it appears here at once. " +
    "Nothing is installed until you approve it.";
  return emptyState(
    vault.notes ? "Nothing to review" : "Your vault is empty",
    h("p", `amem is watching ${plural(vault.notes, "note")} in `, h("code", vault.vault), "."),
    h(
      "p",
      vault.notes
        ? how
        : sentence("Save or clip a note there, or choose another vault with `amem init --vault FOLDER`."),
    ),
    vault.notes > 0 && draftAnyNote(),
    runnersUp(board),
  );
}
