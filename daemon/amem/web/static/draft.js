// A skill's text beside the notes that it came from. With `redraw`, it can be edited.
import { fold, h, lineRange, noteName, plural } from "./dom.js";
import { editButton, editOf, editor, linesOf, placeOf } from "./editor.js";
import { noteLink } from "./host.js";

export const VIEWS = ["Draft", "Changes", "SKILL.md"];
// The body's headings move one level down, under the page's own title.
const TAGS = {
  ...Object.fromEntries("p ul ol li blockquote em strong table tr td".split(" ").map((tag) => [tag, tag])),
  ...{ h1: "h2", h2: "h3", h3: "h4", h4: "h5", h5: "h6", h6: "h6" },
};

export function draftSheet(rendered, view, setView) {
  const { skill } = rendered;
  const redraw = () => setView(view);
  const edit = editOf(skill.slug);
  const tab = (name) =>
    h(
      "button",
      {
        "aria-current": name === view && "true",
        "data-key": name,
        disabled: Boolean(edit),
        onclick: () => setView(name),
      },
      name,
    );
  let isPlaced = false;
  const editable = (file, lines, content) => {
    if (!edit || edit.file !== file || String(placeOf(skill, edit)) !== String(lines))
      return h(".part", editButton(skill, view, file, lines, redraw), content);
    isPlaced = true;
    return editor(skill, redraw);
  };
  const content = { Draft: readable, Changes: changes, "SKILL.md": plainFiles }[view](rendered, editable);
  return h(
    "section.card.sheet",
    h("nav.views", { "aria-label": "Views of the draft" }, VIEWS.map(tab)),
    edit && !isPlaced && editor(skill, redraw),
    content,
  );
}

export function readable({ sections, properties, skill, conflicts }, editable = (file, lines, content) => content) {
  const section = ({ content, sources, yours, lines: [first, last] }) => {
    // As Markdown, a conflict's markers would make a heading and a quotation.
    const isTorn = conflicts.some(({ file, lines }) => file === "SKILL.md" && lines[0] <= last && lines[1] >= first);
    const nodes = isTorn
      ? h(
          "pre",
          linesOf(skill, "SKILL.md")
            .slice(first - 1, last)
            .join("\n"),
        )
      : content.filter((node) => !onlyCites(node, sources ?? [])).map((node) => build(node, skill.notes));
    const prose = editable("SKILL.md", [first, last], h(".prose", nodes));
    return sources || yours.length ? h(".step", prose, passages(sources, isTorn ? [] : yours)) : prose;
  };
  return [
    Object.keys(properties).length > 0 && h("pre.file.muted", JSON.stringify(properties, null, 2)),
    sections.map(section),
    references(skill, editable),
  ];
}

/** True for a `Source:` line that says nothing but what the passages beside it show. */
function onlyCites({ tag, children }, sources) {
  if (tag !== "p" || children.length !== 1 || typeof children[0] !== "string") return false;
  const rest = sources.reduce((text, { path }) => text.replaceAll(`[[${path.replace(/\.md$/, "")}]]`, ""), children[0]);
  return /^Source: [ ,L\d-]*$/.test(rest);
}

function build(node, notes) {
  if (typeof node === "string") return withNoteLinks(node, notes);
  if (node.tag === "pre" || node.tag === "code") return h(node.tag, node.children);
  const cites = node.tag === "p" && /^Source: /.test(node.children[0]);
  const tag = cites ? "p.citation" : Object.hasOwn(TAGS, node.tag) ? TAGS[node.tag] : "span";
  return h(
    tag,
    { start: node.start },
    node.children.map((child) => build(child, notes)),
  );
}

/** Only a wikilink to one of the skill's own notes becomes a link. */
const withNoteLinks = (text, notes) =>
  text.split(/(\[\[[^[\]]+\]\])/).map((part, at) => {
    const path = `${part.slice(2, -2)}.md`;
    return at % 2 && notes.includes(path) ? noteLink(path, noteName(path)) : part;
  });

function passages(sources, yours) {
  const [first, ...others] = sources ?? [];
  const passage = ({ path, first_line: from, last_line: to, passage: text }) =>
    h(
      "figure",
      h("figcaption", noteLink(path, noteName(path), from), h("span.muted", ` · ${lineRange(from, to)}`)),
      h("pre", text),
    );
  return h(
    "aside.passages.stack",
    { "aria-label": "Source passages" },
    yours.length > 0 && h("figure.yours", h("figcaption", "Your lines"), h("pre", yours.join("\n"))),
    first ? passage(first) : !yours.length && h("p.notice", "No note is cited for this step."),
    others.length > 0 &&
      fold(`passages ${first.path} ${first.first_line}`, plural(others.length, "more passage"), others.map(passage)),
  );
}

function wholeFile(skill, file, editable) {
  const lines = linesOf(skill, file);
  return editable(file, [1, lines.length], h("pre.file", lines.join("\n")));
}

const references = (skill, editable) =>
  Object.keys(skill.references).map((name) => [h("p.file-name", name), wholeFile(skill, name, editable)]);

const plainFiles = ({ skill }, editable) => [wholeFile(skill, "SKILL.md", editable), references(skill, editable)];

function changes({ skill }) {
  if (!skill.installed.length) return h("p.file.muted", "This skill is not installed yet, so all of it is new.");
  return skill.diff ? diffView(skill.diff) : h("p.file.muted", "The draft is the same as what is installed.");
}

export function diffView(diff) {
  const line = (text) => h({ "+": "ins", "-": "del", "@": "span.place" }[text[0]] ?? "span", text || " ");
  return h("pre.diff", diff.trimEnd().split("\n").map(line));
}
