// What has no draft: near misses, single notes, covered jobs and what was dismissed.
import { post } from "./api.js";
import { fold, go, h, noteName, plural, sentence } from "./dom.js";
import { CRITERIA } from "./facts.js";
import { noteLink } from "./host.js";
import { pickNote } from "./search.js";
import { act, toast } from "./toast.js";

const MOST_NAMED = 4;

/** By asking, the user says that the job recurs. */
export const draftFrom = (target, procedure = false) =>
  act(async () => {
    const { status, slug, checks, refusal, reasons } = await post("/drafts", {
      targets: [target],
      recurring: true,
      procedure,
    });
    if (status === "draft") return go("suggestions", slug);
    const insist = h("button.quiet", { onclick: () => draftFrom(target, true) }, "Draft it anyway");
    toast([refusal, ...reasons].join(" "), {
      failed: true,
      next: !procedure && checks.procedural?.ok === false && insist,
    });
  });

export const bringBack = ({ slug, title, revision }) =>
  act(async () => {
    await post(`/skills/${slug}/undo`, { revision });
    toast(`“${title}” is no longer dismissed.`);
    go("suggestions", slug);
  });

export const draftAnyNote = () =>
  h(
    "button",
    {
      "data-key": "any note",
      onclick: () => pickNote("Draft a skill", "I do this often", ({ path }) => draftFrom(path)),
    },
    "Draft a skill from any note",
  );

export function runnersUp({ near_misses, how_tos, covered, dismissals }) {
  const card = (title, rows) =>
    rows.length > 0 && h("section.card.stack", h("h2.label", title), h("ul.plain.rows", rows));
  return [
    card("Dismissed", dismissals.map(dismissal)),
    card("Nearly there", near_misses.map(nearMiss)),
    card("Single notes that could make a skill", how_tos.map(howTo)),
    card("Covered by a skill that you have", covered.map(coveredJob)),
  ];
}

const row = (title, details, button) =>
  h(
    "li.spread",
    h(
      "div",
      title,
      details.map((detail) => h(".small.muted", detail)),
    ),
    button,
  );

const often = (target) => h("button", { "data-key": target, onclick: () => draftFrom(target) }, "I do this often");

const named = (notes) => [
  notes.slice(0, MOST_NAMED).map((path, at) => [at > 0 && ", ", noteLink(path, noteName(path))]),
  notes.length > MOST_NAMED && ` and ${notes.length - MOST_NAMED} more`,
];

function nearMiss({ cluster, title, notes, checks }) {
  const lacks = Object.entries(checks)
    .filter(([, { ok }]) => !ok)
    .map(([name, { reason }]) =>
      fold(`${cluster} ${name}`, `Not ${CRITERIA[name].toLowerCase()} yet`, sentence(reason)),
    );
  return row(title, [named(notes), ...lacks], often(cluster));
}

const howTo = ({ path, title, steps, why }) => row(noteLink(path, title), [why || plural(steps, "step")], often(path));

const coveredJob = ({ title, skill }) => row(title, [`${skill} does this`]);

const dismissal = (item) =>
  row(
    item.title,
    [named(item.notes)],
    h("button", { "data-key": `restore ${item.slug}`, onclick: () => bringBack(item) }, "Bring back"),
  );
