// Installed skills: their use, their text, what has gone stale, their history, and the removed ones.
import { get, post } from "./api.js";
import { emptyState, fill, fold, go, h, meter, noteName, plural, sentence } from "./dom.js";
import { diffView, readable } from "./draft.js";
import { noteLink, remember, remembered } from "./host.js";
import { act, toast } from "./toast.js";

const STALE = {
  changed: "a passage that it cites has changed",
  unsupported: "some of it is no longer in the notes",
  gone: "its notes are gone",
};
const element = h(".section");
const day = (time) => new Date(time).toLocaleDateString("en", { dateStyle: "medium" });
const moment = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

let listing = null;
let opened = remembered("sessionStorage", "skill"); // a slug
let details = null; // of the opened skill: its `slug`, and its `history` and `rendered` text or an `error`
let drawn = "";

export const installed = {
  title: "Installed",
  path: "/skills",
  element,
  count: ({ skills }) => skills.length,
  prefer: (slug) => (opened = slug),

  show(data) {
    listing = data;
    drawn = "";
  },

  async poll() {
    const slug = opened;
    remember("sessionStorage", "skill", slug);
    if (listing.skills.some((skill) => skill.slug === slug)) {
      const part = (path, params) =>
        get(`/skills/${slug}/${path}`, params).catch(({ message }) => ({ error: message }));
      const [history, rendered] = await Promise.all([part("history"), part("rendered", { installed: true })]);
      if (slug === opened) details = { slug, history, rendered };
    }
    const state = JSON.stringify([opened, details]);
    if (state !== drawn) fill(element, overview(listing));
    drawn = state;
  },
};

function overview({ skills, removed, budget, counted_by, needs_review }) {
  const review = needs_review && reviewNotice();
  if (!skills.length) {
    const what = `A suggestion that you approve is listed here, with how often Claude Code uses it. The budget is ${plural(budget.max_skills, "skill")}.`;
    return emptyState("No skills installed yet", h("p", what), review, removedCard(removed));
  }
  const uncounted = "Uses are not counted yet. `amem connect claude` offers a hook that counts them.";
  const bySlug = Map.groupBy(skills, ({ slug }) => slug);
  return h(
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
    review,
    [...bySlug.values()].map(skillCard),
    !counted_by.length && h("p.small.muted", sentence(uncounted)),
    removedCard(removed),
  );
}

const gauge = (label, value, most) =>
  h(
    ".card.stack",
    h("h2.label", label),
    h("p.score", h("strong", value.toLocaleString("en")), h("span.muted", ` of ${most.toLocaleString("en")}`)),
    meter(value, most, label),
  );

function reviewNotice() {
  const onclick = () =>
    act(async () => {
      await post("/review");
      toast("Noted. One more skill can now be installed.");
    });
  return h(
    "p.notice",
    "There is no room for the next skill. Remove one, or confirm that you need them all.",
    h("button", { "data-key": "review", onclick }, "Keep them all"),
  );
}

const remove = ({ slug, name, revision }) =>
  act(async () => {
    const done = await post(`/skills/${slug}/remove`, { revision });
    const gone = (await get("/skills")).removed.find((skill) => skill.slug === slug);
    const undo = gone && (() => restore({ slug, revision: done.revision }, gone.hash, `“${name}” is installed again.`));
    toast(`Removed “${name}”.`, { undo, label: "Undo: install it again" });
  });

const restore = ({ slug, revision }, hash, done) =>
  act(async () => {
    await post(`/skills/${slug}/restore`, { hash, revision });
    toast(done);
  });

const offerAgain = ({ slug, revision }) =>
  act(async () => {
    await post(`/skills/${slug}/undo`, { revision });
    go("suggestions", slug);
  });

/** One skill may be installed in several places. */
function skillCard(copies) {
  const [skill] = copies;
  const { slug, name, description, notes, uses, last_used } = skill;
  const button = (label, onclick, more = {}) =>
    h("button", { "data-key": `${label} ${slug}`, onclick, ...more }, label);
  const isOpen = opened === slug;
  const toggle = () => {
    opened = isOpen ? null : slug;
    installed.poll();
  };
  const dates = [
    `From ${plural(notes.length, "note")}`,
    `installed ${day(skill.installed)}`,
    last_used && `last used ${day(last_used)}`,
  ];
  const warning =
    "It still holds text from a note that is private now, and Claude Code can read it. Update or remove it.";
  return h(
    "section.card.stack.skill",
    h(
      ".spread",
      h(
        "h2.titled",
        name,
        h(uses ? "span.badge.good" : "span.badge", uses === null ? "Uses unknown" : plural(uses, "use")),
        copies.some(({ edited }) => edited) && h("span.badge", "Edited by you"),
      ),
      h(
        ".actions",
        skill.update_waiting && button("See the update", () => go("suggestions", slug), { class: "primary" }),
        skill.update_dismissed && button("Offer the dismissed update again", () => offerAgain(skill)),
        button("Details", toggle, { "aria-expanded": String(isOpen) }),
        button("Remove", () => remove(skill)),
      ),
    ),
    copies.some(({ holds_private_text }) => holds_private_text) && h("p.notice", warning),
    description && h("p.description", description),
    h("p.small.muted", dates.filter(Boolean).join(" · ")),
    isOpen && details?.slug === slug && skillDetails(copies, details),
  );
}

function skillDetails(copies, { history, rendered }) {
  const [skill] = copies;
  const part = (label, content) => h("div", h("h3.label", label), content);
  const list = (items) =>
    h(
      "ul.plain",
      items.map((item) => h("li", item)),
    );
  return [
    part("Path", list(copies.map(({ path }) => h("code", path)))),
    part("Notes", list(skill.notes.map((path) => noteLink(path, noteName(path))))),
    history.audit && part("Since it was installed", list(staleness(history.audit))),
    history.versions?.length > 0 &&
      part(
        "History",
        h(
          "ul.plain.rows",
          history.versions.map((old) => earlier(skill, old)),
        ),
      ),
    rendered.error ? h("p.muted", sentence(rendered.error)) : h(".card.sheet", readable(rendered)),
  ];
}

function staleness({ steps, sources }) {
  const found = [
    ...steps
      .filter(({ status }) => status in STALE)
      .map(({ number, title, status }) => `Step ${number} (${title}): ${STALE[status]}.`),
    ...sources.filter(({ status }) => status === "gone").map(({ path }) => `${path} is gone.`),
  ];
  return found.length ? found.map((text) => h("span.caution", text)) : ["No passage that it cites has changed."];
}

function earlier(skill, { hash, replaced, diff }) {
  const onclick = () => restore(skill, hash, "That version is installed. The one that it replaced is in the history.");
  return h(
    "li.stack",
    h(
      ".spread",
      `In use until ${moment(replaced)}`,
      h("button", { "data-key": hash, onclick }, "Go back to this version"),
    ),
    diff && fold(`diff ${hash}`, "What that would change", diffView(diff)),
  );
}

function removedCard(removed) {
  const row = (skill) => {
    const onclick = () => restore(skill, skill.hash, `“${skill.slug}” is installed again.`);
    return h(
      "li.spread",
      h("div", skill.slug, h("p.small.muted", `Removed ${day(skill.removed)}. ${skill.description}`)),
      h("button", { "data-key": `restore ${skill.slug}`, onclick }, "Install again"),
    );
  };
  return removed.length > 0 && h("section.card.stack", h("h2.label", "Removed"), h("ul.plain.rows", removed.map(row)));
}
