// Content projects: where each piece differs from its sources, and which sources it uses.
import { fill, fold, h, noteName } from "./dom.js";
import { newProjectForm } from "./new-project.js";
import { projectCard, resume, where } from "./project.js";

const ABOUT = "amem checks a draft's quotations and figures, and lists the sources that it really uses.";
const form = newProjectForm(() => showForm(false));
const toggle = h("button", { onclick: toggleForm }, "New project");
const hint = h("p.muted");
const list = h(".stack.projects");
const header = h(".spread.top", h("div", h("h1", "Writing"), h("p.muted", ABOUT)), toggle);
const column = h(".column.writing", header, hint, form.element, list);
const element = h(".section");
let cards = new Map();
let wasEmpty;
let preferred;

const problems = ({ report }) => report?.discrepancies.length ?? 0;

export const writing = {
  title: "Writing",
  path: "/projects",
  element,
  count: ({ projects }) => projects.reduce((sum, one) => sum + problems(one) + (one.report?.borderline.length ?? 0), 0),
  prefer: (id) => (preferred = id),
  poll: () => Promise.all([form, ...cards.values()].map((part) => part.poll())),

  show({ projects, stopped }, status) {
    if (!column.parentNode) fill(element, column);
    const isEmpty = !projects.length;
    if (isEmpty !== wasEmpty) showForm(isEmpty);
    toggle.hidden = wasEmpty = isEmpty;
    hint.hidden = status.notes > 0;
    fill(hint, `There are no notes in ${status.vault} yet. Save a draft and a folder of research there.`);

    const inOrder = projects.toSorted((one, other) => (problems(other) > 0) - (problems(one) > 0));
    cards = new Map(inOrder.map(({ id }) => [id, cards.get(id) ?? projectCard(id)]));
    for (const project of projects) cards.get(project.id).show(project);
    fill(
      list,
      [...cards.values()].map((card) => card.element),
      stopped.length > 0 && stoppedList(stopped),
    );
    if (cards.has(preferred)) {
      cards.get(preferred).element.focus({ preventScroll: true });
      cards.get(preferred).element.scrollIntoView();
      preferred = null;
    }
  },
};

function showForm(isShown) {
  form.element.hidden = !isShown;
  toggle.ariaExpanded = isShown;
  if (isShown) form.refresh();
}

function toggleForm() {
  showForm(form.element.hidden);
  form.focus();
}

function stoppedList(stopped) {
  const row = ({ id, name, folder }) =>
    h(
      "li.spread",
      h("div", h("p", noteName(name)), h("p.small.muted", `In ${where(folder)}`)),
      h("button", { "data-key": `${id} resume`, onclick: () => resume(id) }, "Resume"),
    );
  return fold("stopped projects", `Stopped (${stopped.length})`, h("ul.plain.rows.card", stopped.map(row)));
}
