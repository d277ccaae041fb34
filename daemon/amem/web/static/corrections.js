// The owner's word on which notes are one job, and on its name.
import { post } from "./api.js";
import { askFor, choice } from "./dialog.js";
import { go, h, noteName, plural } from "./dom.js";
import { pickNote } from "./search.js";
import { act, toast } from "./toast.js";

const listed = (notes) => (notes.length > 1 ? plural(notes.length, "note") : `“${noteName(notes[0])}”`);

/** `undo` is a label, and the correction that takes this one back. */
function correct({ slug, revision }, verb, body, done, undo) {
  act(async () => {
    const result = await post(`/skills/${slug}/${verb}`, { ...body, revision });
    const [label, takeBack] = undo ?? [];
    toast(done, { label, undo: takeBack && (() => takeBack(result)) });
    go("suggestions", result.slug);
  });
}

const add = (job, notes) =>
  correct(job, "add", { notes }, `Added ${listed(notes)}.`, ["Undo: drop it", (now) => drop(now, notes)]);

const drop = (job, notes) =>
  correct(job, "drop", { notes }, `Dropped ${listed(notes)}.`, ["Undo: add it again", (now) => add(now, notes)]);

function split(job, notes, name) {
  const mergeBack = (part) =>
    correct({ slug: job.slug }, "merge", { other: part.slug, other_revision: part.revision }, "Merged them again.");
  correct(job, "split", { notes, name }, `Split off ${listed(notes)}.`, ["Undo: merge them again", mergeBack]);
}

function merge(job, { slug, revision, title, notes }) {
  const moved = notes.filter((path) => !job.notes.includes(path));
  const undo = ["Undo: split them again", (now) => split(now, moved, title)];
  correct(job, "merge", { other: slug, other_revision: revision }, `Merged “${title}” into this one.`, undo);
}

function rename(job, name) {
  const undo = ["Undo: the old name", (now) => rename({ ...now, title: name }, job.title)];
  correct(job, "rename", { name }, `Renamed it to “${name}”.`, undo);
}

export function askForName(job) {
  const field = h("input", { type: "text", "aria-label": "Name", value: job.title, maxlength: 80 });
  askFor("Rename", field, "Rename", ([name]) => rename(job, name));
  field.select();
}

/** A dialog acts on the job as it stood when the dialog opened. */
export function correctionButtons(job, others) {
  const notes = () => job.notes.map((path) => choice("checkbox", path, noteName(path), h("span.small.muted", path)));
  const askToAdd = () => pickNote("Add a note", "Add", ({ path }) => add(job, [path]), job.notes);
  const askToDrop = () => askFor("Which notes do not belong?", notes(), "Drop", (paths) => drop(job, paths));
  const askToSplit = () =>
    askFor("Which notes are a job of their own?", notes(), "Split", (paths) => split(job, paths));
  const askToMerge = () => {
    const fields = others.map(({ title }, at) => choice("radio", at, title));
    askFor("Which suggestion is the same job?", fields, "Merge", ([at]) => merge(job, others[at]));
  };
  const button = (label, onclick) => h("button.small", { "data-key": label, onclick }, label);
  return h(
    ".actions",
    button("Add…", askToAdd),
    job.notes.length > 1 && [button("Drop…", askToDrop), button("Split…", askToSplit)],
    others.length > 0 && button("Merge…", askToMerge),
    button("Rename…", () => askForName(job)),
  );
}
