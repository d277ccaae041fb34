// One project's card: the problems in its draft, and then its sources.
import { get, post } from "./api.js";
import { fill, fold, h, lineRange, noteName, plural, sentence } from "./dom.js";
import { finder } from "./finder.js";
import { noteLink, pathInVault } from "./host.js";
import { startProject } from "./new-project.js";
import { act, toast } from "./toast.js";

const PROBLEMS = {
  misquote: "Misquoted",
  unsourced: "Quotation in no source",
  figure: "Different figure",
  contradiction: "Contradicted, as a model reads it",
};
// The decision that leads to each of the user's standings. `forget` leads to any other.
const DECISIONS = { included: "include", excluded: "exclude" };
const DONE = { include: "Included", exclude: "Excluded", forget: "Left to amem:" };
const UNDO = { include: "Undo including it", exclude: "Undo excluding it", forget: "Undo the reset" };

const fileName = (path) => path.split("/").pop();

/** A folder as the writer knows it. */
export const where = (path) => (pathInVault(`${path}/`) ?? `${path}/`) || "the vault";

function fileLink(path, label, line) {
  const inVault = pathInVault(path);
  return inVault ? noteLink(inVault, label, line) : h("span", { title: path }, label);
}

/** `place` is `file:L12` or `file:L12-14`, from `folder`. `label` is given the lines in words, and the file. */
function placeLink(folder, place, label) {
  const [, file, first, last] = place.match(/^(.+):L(\d+)(?:-(\d+))?$/) ?? [];
  if (!file) return place;
  return fileLink(`${folder}/${file}`, label(lineRange(first, last ?? first), file), Number(first));
}

const draftLink = ({ path, report }, place, suffix = "") =>
  placeLink(path.replace(/\/[^/]*$/, ""), place, (lines, file) =>
    report.content.length > 1 ? `${lines} of ${noteName(file)}` : lines + suffix,
  );

/** A reason names its places by file and line, and a writer wants to go there. */
function linkedReason(project, { reason, file }) {
  const { content, research } = project.report;
  const files = [file, ...content].filter(Boolean).map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const text = reason.replace(/ \(source: [^)]*:L1\)/, "");
  return text.split(new RegExp(`(?<= )((?:${files.join("|")}):L\\d+(?:-\\d+)?)`)).map((part, at) => {
    if (at % 2 === 0) return part;
    if (!part.startsWith(`${file}:`)) return draftLink(project, part, " of the draft");
    return placeLink(research, part, (lines) => `${lines} of the source`);
  });
}

function marked(text, marks = []) {
  const [characters, edges] = [[...text], [0, ...marks.flat()]];
  const parts = edges.map((edge, at) => characters.slice(edge, edges[at + 1]).join(""));
  return parts.map((part, at) => (at % 2 ? h("mark", part) : part));
}

function passages(project, row) {
  const figure = (label, link, text) =>
    h("figure", h("figcaption.small.muted", label, link && [", ", link]), h("p", text));
  const nothing = h("span.muted", row.kind ? "It has nothing like these words." : "It has no text to show.");
  return h(
    ".pair.wordings",
    figure("Your draft", draftLink(project, row.draft), marked(row.quoted, row.quoted_marks)),
    figure(
      "The source",
      placeLink(project.report.research, row.source, (lines) => lines),
      row.source ? marked(row.wording, row.wording_marks) : nothing,
    ),
  );
}

function decide(id, source, decision, isUndo = false) {
  act(async () => {
    const { report } = await post(`/projects/${id}/sources`, {
      source: source.id,
      decision,
      standing: source.standing,
    });
    const now =
      report && [...report.used, ...report.borderline, ...report.excluded].find((one) => one.id === source.id);
    const standing = now?.standing ?? "unused";
    const undo = () => decide(id, { ...source, standing }, DECISIONS[source.standing] ?? "forget", true);
    if (isUndo) toast(`“${source.title}” is ${standing} again.`);
    else toast(`${DONE[decision]} “${source.title}”.`, { undo, label: UNDO[decision] });
  });
}

function sourceRow(project, source) {
  const { id, report } = project;
  const button = (decision, label) =>
    h("button", { "data-key": `${id} ${source.id} ${decision}`, onclick: () => decide(id, source, decision) }, label);
  const title = source.file ? fileLink(`${report.research}/${source.file}`, source.title) : source.title;
  return h(
    ".spread.top",
    h("div", h("p", title), h("p.small.muted", source.reason ? linkedReason(project, source) : source.file)),
    h(
      ".actions",
      source.standing in DECISIONS && button("forget", "Reset"),
      ["used", "borderline", "included"].includes(source.standing) && button("exclude", "Exclude"),
      ["unused", "borderline", "excluded"].includes(source.standing) && button("include", "Include"),
    ),
  );
}

export function resume(id) {
  act(async () => {
    await post(`/projects/${id}/resume`);
    toast("It is checked again.");
  });
}

function stop(id) {
  act(async () => {
    const stopped = await post(`/projects/${id}/stop`);
    toast(`Stopped “${noteName(stopped.name)}”. Its files stay.`, {
      undo: () => resume(stopped.id),
      label: "Undo stopping it",
    });
  });
}

function heading({ id, name, folder, report, files, configured }) {
  const problems = report?.discrepancies.length;
  const title = h(".titled", h("h2", noteName(name)), problems > 0 && h("span.badge.bad", plural(problems, "problem")));
  const facts = h(
    "p.small.muted",
    `In ${where(folder)}`,
    report && ` · research from ${where(report.research)}`,
    configured && " · set in config.yaml",
    files.map((file) => [" · ", fileLink(file, file.endsWith(".new.md") ? "its new version" : "its list of sources")]),
  );
  return h(
    ".spread.top",
    h("div", title, facts),
    !configured && h("button.quiet", { "data-key": `${id} stop`, onclick: () => stop(id) }, "Stop checking"),
  );
}

const notice = (...content) => h("p.notice", h("span", content));

function trouble({ id, folder, error, choices }) {
  if (!choices.length) return notice(sentence(error));
  const choice = (path) =>
    h("button", { "data-key": `${id} ${path}`, onclick: () => act(() => startProject(folder, path)) }, fileName(path));
  return h(".notice", "Which research does it use?", h(".actions", choices.map(choice)));
}

function notices({ path, report: { kept, withheld, problems } }) {
  const name = fileName(path);
  return [
    kept && notice(`${name} was edited, so amem leaves it alone. To have it kept current again, rename or delete it.`),
    withheld > 0 && notice(`Not checked: ${plural(withheld, "private or excluded draft")}.`),
    problems
      .slice(0, 3)
      .map(({ path, line, message }) => notice(fileLink(path, fileName(path), line ?? 1), ": ", sentence(message))),
    problems.length > 3 && notice(sentence(`\`amem distill\` lists ${problems.length - 3} more warnings.`)),
  ];
}

function findings(project) {
  const { discrepancies, borderline, used, excluded, total } = project.report;
  const list = (rows, draw) =>
    h(
      "ul.plain.rows",
      rows.map((row) => h("li.stack", draw(row))),
    );
  const group = (name, summary, rows, open) =>
    rows.length > 0 &&
    fold(
      `${project.id} ${name}`,
      summary,
      list(rows, (row) => sourceRow(project, row)),
      open,
    );
  return [
    discrepancies.length > 0 && [
      h("h3.label", "Check the draft"),
      list(discrepancies, (row) => [
        h("p", h("strong", PROBLEMS[row.kind] ?? row.kind), h("span.muted", ` · ${row.title}`)),
        passages(project, row),
      ]),
    ],
    !discrepancies.length && used.length > 0 && h("p.muted", "amem found no misquote or differing figure."),
    borderline.length > 0 && [
      h("h3.label", "Does the draft use these?"),
      list(borderline, (row) => [sourceRow(project, row), passages(project, row)]),
    ],
    !used.length && h("p.muted", `amem sees no use of the research yet (${plural(total, "source")}).`),
    group("used", `Used (${used.length} of ${total.toLocaleString("en")})`, used, used.length <= 8),
    group("excluded", `Excluded (${excluded.length})`, excluded),
  ];
}

export function projectCard(id) {
  let project;
  const search = finder(
    "Title, file or author",
    (q) => get(`/projects/${id}/sources`, { q, limit: 5 }),
    ({ sources, total }) => [
      h(
        "ul.plain.rows",
        sources.map((source) => h("li", sourceRow(project, source))),
      ),
      !total && h("p.small.muted", "No unused source matches."),
      total > sources.length &&
        h("p.small.muted", `${(total - sources.length).toLocaleString("en")} more. Type to find one.`),
    ],
  );
  const unused = fold(`${id} unused`, "Include a source that amem missed", search.element);
  const poll = () => unused.open && unused.isConnected && search.refresh();
  unused.addEventListener("toggle", poll);
  const element = h("section.card.stack.project", { tabindex: -1 });

  function show(now) {
    project = now;
    element.ariaLabel = `${noteName(now.name)} in ${where(now.folder)}`;
    fill(element, heading(now), now.report ? [notices(now), findings(now), unused] : trouble(now));
  }

  return { element, show, poll };
}
