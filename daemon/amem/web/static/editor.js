// Editing a part of a draft where it stands. What was typed outlasts a reload, and a new version of the draft.
import { get, post } from "./api.js";
import { go, h } from "./dom.js";
import { remember, remembered } from "./host.js";
import { act, toast } from "./toast.js";

const textarea = h("textarea", { "aria-label": "Markdown", "data-key": "editor", spellcheck: "false" });
// By slug: the `view` and `file`, the `old` text and its `first` line, and the `text` as typed.
const edits = new Map(JSON.parse(remembered("sessionStorage", "edits") ?? "[]"));
const store = () => remember("sessionStorage", "edits", JSON.stringify([...edits]));

export const editOf = (slug) => edits.get(slug);

export const linesOf = (skill, file) => (file === "SKILL.md" ? skill.text : (skill.references[file] ?? "")).split("\n");

/** The lines that the edit replaces in this version; null if they have changed. */
export function placeOf(skill, { file, old, first }) {
  const [lines, wanted] = [linesOf(skill, file), old.split("\n")];
  const starts = [...lines.keys()].filter((at) => wanted.every((line, offset) => lines[at + offset] === line));
  const start = starts.length === 1 ? starts[0] : starts.find((at) => at === first - 1);
  return start === undefined ? null : [start + 1, start + wanted.length];
}

export function editButton(skill, view, file, [first, last], redraw) {
  const onclick = () => {
    const old = linesOf(skill, file)
      .slice(first - 1, last)
      .join("\n");
    edits.set(skill.slug, { view, file, old, first, text: old });
    redraw();
    textarea.setSelectionRange(0, 0);
    textarea.focus();
  };
  return !editOf(skill.slug) && h("button.small.edit", { "data-key": `edit ${file} ${first}`, onclick }, "Edit");
}

export function editor(skill, redraw) {
  const edit = editOf(skill.slug);
  const place = placeOf(skill, edit);
  const close = () => {
    edits.delete(skill.slug);
    store();
    redraw();
  };
  const save = () => place && replaceLines(skill, edit.file, place, edit.text.split("\n"), "Saved your edit.", close);
  const fit = () => (textarea.rows = Math.min(30, textarea.value.split("\n").length + 2));
  if (textarea.value !== edit.text) textarea.value = edit.text;
  fit();
  textarea.oninput = () => {
    edit.text = textarea.value;
    store();
    fit();
  };
  textarea.onkeydown = ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && save();
  return h(
    ".editor.stack",
    !place && h("p.notice", "What you were editing has changed. Copy what you need from here, then cancel."),
    textarea,
    h(
      ".actions",
      h("button", { "data-key": "cancel edit", onclick: close }, "Cancel"),
      place && h("button.primary", { "data-key": "save edit", onclick: save }, "Save"),
    ),
  );
}

function replaceLines(skill, file, [first, last], replacement, done, onSaved) {
  const lines = linesOf(skill, file);
  const send = (state, text) => post(`/skills/${skill.slug}/edit`, { ...state, file, text: text.join("\n") });
  const undo = (revision) =>
    act(async () => {
      const now = await get(`/skills/${skill.slug}`);
      await send({ hash: now.hash, revision }, lines);
      toast("The draft is as it was before.");
      go("suggestions", skill.slug);
    });
  act(async () => {
    const { revision } = await send({ hash: skill.hash }, lines.toSpliced(first - 1, last - first + 1, ...replacement));
    onSaved?.();
    toast(done, { label: "Undo this edit", undo: () => undo(revision) });
    go("suggestions", skill.slug);
  });
}

export function conflictCard(skill, { file, lines, yours, notes }) {
  const side = (label, text) => h("figure", h("figcaption.label", label), h("pre", text.join("\n") || "(nothing)"));
  const keep = (label, text) => {
    const onclick = () => replaceLines(skill, file, lines, text, "The conflict is settled.");
    return h(
      "button",
      { "data-key": `${label} ${file} ${lines[0]}`, disabled: Boolean(editOf(skill.slug)), onclick },
      label,
    );
  };
  return h(
    "section.card.stack.conflict",
    h("h2", `You and the notes changed the same lines of ${file}`),
    h(".sides", side("Yours", yours), side("From the notes", notes)),
    h(".actions", keep("Keep mine", yours), keep("Take the notes'", notes), keep("Keep both", [...yours, ...notes])),
  );
}
