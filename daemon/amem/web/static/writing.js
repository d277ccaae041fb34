// Content projects: the sources that each piece uses, and the borderline ones that only its writer can judge.
import { post } from "./api.js";
import { emptyState, fill, fold, h, plural, sentence } from "./dom.js";
import { noteLink, pathInVault } from "./host.js";
import { act, toast } from "./toast.js";

const element = h(".section");

export const writing = {
  title: "Writing",
  path: "/projects",
  element,
  count: ({ projects }) => projects.reduce((sum, { report }) => sum + (report ? report.borderline.length + report.discrepancies.length : 0), 0),

  show({ projects }) {
    if (!projects.length) {
      const how =
        "amem keeps a research.md beside each piece that you write, with the sources that it really uses. " +
        "It checks your quotations and figures as you write. Start with `amem distill DRAFT --research DIR`.";
      return fill(element, emptyState("No content projects yet", h("p", sentence(how))));
    }
    fill(
      element,
      h(
        ".column",
        h(
          "div",
          h("h1", "Writing"),
          h("p.muted", "The sources that each piece uses. Where amem cannot be sure, you decide, and it remembers."),
        ),
        projects.map(projectCard),
      ),
    );
  },
};

const DONE = { include: "Included", exclude: "Excluded", forget: "Left to amem again:" };

const decide = (project, source, decision) => () =>
  act(async () => {
    await post(`/projects/${encodeURIComponent(project)}/sources`, { source: source.id, decision });
    toast(`${DONE[decision]} “${source.title}”.`, {
      undo: decision === "forget" ? null : decide(project, source, "forget"),
    });
  });

const DISCREPANCIES = {
  misquote: "Misquoted",
  unsourced: "Quotation in no source",
  figure: "Different figure",
  contradiction: "Contradicted, as a model reads it,",
};

function difference([ours, theirs], position) {
  const lead = position ? "; " : ": ";
  if (ours && theirs) return [lead, h("mark", ours), " should be ", h("mark", theirs)];
  return [lead, h("mark", ours || theirs), ours ? " is added" : " is left out"];
}

const discrepancyRow = ({ kind, title, draft, quoted, source, wording, changes }) =>
  h(
    "li",
    h("p", h("strong", `${DISCREPANCIES[kind]} at ${draft}`), changes.flatMap(difference)),
    h("p.small", `Draft: “${quoted}”`),
    h("p.small.muted", source ? `Source: “${wording}” (${title}, ${source})` : `Credited to: ${title}`),
  );

function projectCard({ id, name, report, error }) {
  if (!report) return h("section.card.stack", h("h2", name), h("p.notice", h("span", sentence(error))));
  const button = (source, decision, label) =>
    h("button", { "data-key": `${id} ${source.id} ${decision}`, onclick: decide(id, source, decision) }, label);
  const row = (source, ...buttons) =>
    h("li.spread", h("div", h("p", source.title), h("p.small.muted", sentence(source.reason))), h(".actions", buttons));
  const group = (title, rows, open) =>
    rows.length > 0 && fold(`${id} ${title}`, `${title} (${rows.length})`, h("ul.plain.rows", rows), open);
  const usedRow = (source) =>
    row(
      source,
      source.decided_by === "user" ? button(source, "forget", "Reset") : button(source, "exclude", "Exclude"),
    );
  const file = pathInVault(report.path);
  return h(
    "section.card.stack",
    h(
      ".spread",
      h("h2", name),
      h(
        "p.small.muted",
        `Uses ${report.used.length} of ${plural(report.total, "source")}`,
        file && [" · ", noteLink(file, file.split("/").pop())],
      ),
    ),
    report.kept && h("p.notice", "research.md was edited, so it is kept. The new version is beside it."),
    report.discrepancies.length > 0 && [
      h("h3.label", "Check the draft"),
      h("ul.plain.rows", report.discrepancies.map(discrepancyRow)),
    ],
    report.borderline.length > 0 && [
      h("h3.label", "Borderline"),
      h(
        "ul.plain.rows",
        report.borderline.map((source) =>
          row(source, button(source, "exclude", "Exclude"), button(source, "include", "Include")),
        ),
      ),
    ],
    group("Used", report.used.map(usedRow), report.used.length <= 8),
    group(
      "Excluded",
      report.excluded.map((source) => row(source, button(source, "forget", "Reset"))),
    ),
  );
}
