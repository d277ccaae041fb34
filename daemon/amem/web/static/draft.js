// One draft: why it is suggested, how it was graded, and its text beside the notes that it came from.
import { h, noteName, plural, sentence } from "./dom.js";
import { graphPicture } from "./graph.js";
import { noteLink } from "./host.js";

export const VIEWS = ["Draft", "Changes", "SKILL.md"];
export const CRITERIA = { procedural: "Procedural", recurring: "Recurring", self_contained: "Self-contained" };
// The body's headings move one level down, under the page's own title.
const TAGS = {
  ...Object.fromEntries("p ul ol li blockquote em strong table tr td".split(" ").map((tag) => [tag, tag])),
  ...{ h1: "h2", h2: "h3", h3: "h4", h4: "h5", h5: "h6", h6: "h6" },
};

export function facts({ checks, notes, omissions, worth, why }, rendered) {
  const criterion = ([name, { ok, reason }]) =>
    h(
      ok ? "li.met" : "li",
      h("span.mark", { role: "img", "aria-label": ok ? "Met" : "Not met" }, ok ? "✓" : "!"),
      h("strong", CRITERIA[name] ?? name),
      " ",
      h("span.muted", sentence(reason)),
    );
  const grade = rendered?.skill.grade;
  return [
    h(
      ".facts",
      h(
        "section.card.stack",
        h("h2.label", "Why this is a skill"),
        worth && h("p", h("strong", `Worth ${worth} of 5.`), ` ${why}`),
        Object.keys(checks).length
          ? h("ul.plain.criteria", Object.entries(checks).map(criterion))
          : h("p.muted", "You asked for this draft."),
      ),
      grade && gradeCard(grade),
      h(
        "figure.card.stack",
        h("figcaption.label", `${plural(notes.length, "note")} in the link graph`),
        graphPicture(rendered?.graph ?? { nodes: notes.map((path) => ({ path, depth: 0 })), edges: [] }),
      ),
    ),
    grade && remarks(`${plural(grade.reasons.length, "remark")} on the grade`, grade.reasons, !grade.passes),
    remarks(`${plural(omissions.length, "place")} in the notes left out or redacted`, omissions, true),
  ];
}

function remarks(summary, lines, open) {
  const items = lines.map((line) => h("li", sentence(line)));
  return lines.length > 0 && h("details.small", { open }, h("summary", summary), h("ul.remarks", items));
}

function gradeCard({ score, passes, checked, writing, hazards }) {
  return h(
    "section.card.stack",
    h("h2.label", "Grade"),
    h(
      "p.score",
      h("strong", score.toFixed(2)),
      h(passes ? "span.badge.good" : "span.badge.warn", passes ? "Passes" : "Does not pass"),
    ),
    h("p", sentence(`${checked[0].toUpperCase()}${checked.slice(1)}.`)),
    writing === "outline" && h("p.small.muted", sentence("Type `/amem` in Claude Code to have it written.")),
    hazards.map((hazard) => h("p.small", `It ${hazard}.`)),
  );
}

export function draftSheet(rendered, view, setView) {
  const tab = (name) =>
    h("button", { "aria-current": name === view && "true", "data-key": name, onclick: () => setView(name) }, name);
  const content = { Draft: readable, Changes: changes, "SKILL.md": plainFiles }[view];
  return h(
    "section.card.sheet",
    h("nav.views", { "aria-label": "Views of the draft" }, VIEWS.map(tab)),
    content(rendered),
  );
}

function readable({ sections, properties, skill }) {
  return [
    Object.keys(properties).length > 0 && h("pre.file.muted", JSON.stringify(properties, null, 2)),
    sections.map(({ content, sources, yours }) => {
      const prose = h(
        ".prose",
        content.filter((node) => !onlyCites(node, sources ?? [])).map((node) => build(node, skill.notes)),
      );
      return sources || yours.length ? h(".step", prose, passages(sources, yours)) : prose;
    }),
    references(skill),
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
      h(
        "figcaption",
        noteLink(path, noteName(path), from),
        h("span.muted", from === to ? ` · line ${from}` : ` · lines ${from}–${to}`),
      ),
      h("pre", text),
    );
  return h(
    "aside.passages.stack",
    { "aria-label": "Source passages" },
    yours.length > 0 && h("figure.yours", h("figcaption", "Yours"), h("pre", yours.join("\n"))),
    first ? passage(first) : !yours.length && h("p.notice", "No note is cited for this step."),
    others.length > 0 && h("details", h("summary", plural(others.length, "more passage")), others.map(passage)),
  );
}

const references = (skill) =>
  Object.entries(skill.references).map(([name, text]) => [h("p.file-name", name), h("pre.file", text)]);

const plainFiles = ({ skill }) => [h("pre.file", skill.text), references(skill)];

function changes({ skill }) {
  if (!skill.installed.length) return h("p.file.muted", "This skill is not installed yet, so all of it is new.");
  if (!skill.diff) return h("p.file.muted", "The draft is the same as what is installed.");
  const line = (text) => h({ "+": "ins", "-": "del", "@": "span.place" }[text[0]] ?? "span", text || " ");
  return h("pre.diff", skill.diff.trimEnd().split("\n").map(line));
}
