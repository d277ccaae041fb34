// Installed skills, how often each was used, and how much of the budget they take.
import { post } from "./api.js";
import { emptyState, fill, h, meter, plural, sentence } from "./dom.js";
import { act, toast } from "./toast.js";

const element = h(".section");
const day = (time) => new Date(time).toLocaleDateString("en", { dateStyle: "medium" });

export const installed = {
  title: "Installed",
  path: "/skills",
  element,
  count: ({ skills }) => skills.length,

  show({ skills, budget, counted_by }) {
    if (!skills.length) {
      const what = `A suggestion that you approve is listed here, with how often Claude Code uses it. The budget is ${plural(budget.max_skills, "skill")}.`;
      return fill(element, emptyState("No skills installed yet", h("p", what)));
    }
    const full = budget.skills >= budget.max_skills || budget.description_chars >= budget.max_description_chars;
    fill(
      element,
      h(
        ".column",
        h(
          "div",
          h("h1", "Installed skills"),
          h("p.muted", "Least used first. Every skill's description takes room in each Claude Code session."),
        ),
        h(
          ".gauges",
          gauge("Skills made by amem", budget.skills, budget.max_skills),
          gauge("Description characters, all skills", budget.description_chars, budget.max_description_chars),
        ),
        full &&
          h(
            "p.notice",
            "The budget is full. Remove a skill, or confirm that you need them all.",
            h("button", { "data-key": "review", onclick: confirmReview }, "Keep them all"),
          ),
        h("ul.card.plain.rows", skills.map(row)),
        !counted_by.length &&
          h(
            "p.small.muted",
            sentence("Uses are not counted yet. `amem connect claude` offers a hook that counts them."),
          ),
      ),
    );
  },
};

const gauge = (label, value, most) =>
  h(
    ".card.stack",
    h("h2.label", label),
    h("p.score", h("strong", value.toLocaleString("en")), h("span.muted", ` of ${most.toLocaleString("en")}`)),
    meter(value, most, label),
  );

const change = (slug, verb) => () =>
  act(async () => {
    const { message } = await post(`/skills/${slug}/${verb}`);
    toast(message, { undo: verb === "remove" ? change(slug, "undo") : null });
  });

const confirmReview = () =>
  act(async () => {
    await post("/review");
    toast("Noted. One more skill can now be installed.");
  });

function row({
  slug,
  name,
  description,
  project,
  notes,
  installed: time,
  edited,
  update_waiting,
  can_undo,
  uses,
  last_used,
}) {
  const button = (verb, label) => h("button", { "data-key": `${verb} ${slug}`, onclick: change(slug, verb) }, label);
  return h(
    "li.spread",
    h(
      "div",
      h(
        "p.titled",
        h("strong", name),
        h(uses ? "span.badge.good" : "span.badge", uses === null ? "Uses unknown" : plural(uses, "use")),
        update_waiting && h("span.badge.warn", "Update waiting"),
        edited && h("span.badge", "Edited by you"),
      ),
      h("p.description", description),
      h(
        "p.small.muted",
        [
          `From ${plural(notes.length, "note")}`,
          `installed ${day(time)}`,
          last_used && `last used ${day(last_used)}`,
          project && `in ${project}`,
        ]
          .filter(Boolean)
          .join(" · "),
      ),
    ),
    h(".actions", can_undo && button("undo", "Undo"), button("remove", "Remove")),
  );
}
