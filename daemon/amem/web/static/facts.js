// Why a draft is suggested, how far it was checked, and which notes it is made from.
import { fold, h, plural, sentence } from "./dom.js";
import { graphPicture } from "./graph.js";

export const CRITERIA = { procedural: "Procedural", recurring: "Recurring", self_contained: "Self-contained" };

export function facts({ slug, checks, notes, omissions, worth, why }, rendered, corrections) {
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
        corrections,
      ),
    ),
    grade &&
      remarks(
        `${slug} grade ${grade.passes}`,
        `${plural(grade.reasons.length, "remark")} on the grade`,
        grade.reasons,
        !grade.passes,
      ),
    remarks(
      `${slug} omissions`,
      `${plural(omissions.length, "place")} in the notes left out or redacted`,
      omissions,
      true,
    ),
  ];
}

function remarks(key, summary, lines, open) {
  const items = lines.map((line) => h("li", sentence(line)));
  return lines.length > 0 && h(".small", fold(key, summary, h("ul.remarks", items), open));
}

function gradeCard({ score, passes, checked, hazards }) {
  return h(
    "section.card.stack",
    h("h2.label", "Grade"),
    h(
      "p.score",
      h("strong", score.toFixed(2)),
      h(passes ? "span.badge.good" : "span.badge.warn", passes ? "Passes" : "Does not pass"),
    ),
    h("p", sentence(`${checked[0].toUpperCase()}${checked.slice(1)}.`)),
    hazards.map((hazard) => h("p.small.caution", `It ${hazard}.`)),
  );
}
