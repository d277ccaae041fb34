// The form that starts a project from a draft and a folder of research.
import { get, post } from "./api.js";
import { go, h, noteName, plural } from "./dom.js";
import { finder } from "./finder.js";
import { act, toast } from "./toast.js";

const SHOWN = 6;
const START = "Start project";

function picker(role, legend, label) {
  const chosen = () => element.querySelector(":checked")?.value;
  const search = finder(
    label,
    (q) => get("/projects/places", { role, q, limit: SHOWN }),
    ({ places }, words) => {
      const picked = (places.find(({ path }) => path === chosen()) ?? (words && places[0]))?.path;
      if (!places.length) return h("p.small.muted", words ? "Nothing in the vault matches." : "No notes yet.");
      return places.map((place) => option(role, place, place.path === picked));
    },
  );
  // What was picked for other words must not outlast them, and the first match is picked instead.
  const unpick = () => element.querySelectorAll(":checked").forEach((radio) => (radio.checked = false));
  search.input.addEventListener("input", unpick);
  const element = h("fieldset", h("legend.label", legend), search.element);

  function clear() {
    search.input.value = "";
    unpick();
  }

  return { ...search, element, chosen, clear };
}

function option(role, { path, notes }, checked) {
  const above = path.split("/").slice(0, -1).join("/");
  const name = path === "." ? "The whole vault" : notes ? `${path.split("/").pop()}/` : noteName(path);
  const details = [notes && plural(notes, "note"), above && `in ${above}/`].filter(Boolean).join(", ");
  return h(
    "label.option",
    h("input", { type: "radio", name: role, value: path, checked, "data-key": `${role} ${path}` }),
    h("span", name, " ", h("span.small.muted", details)),
  );
}

export async function startProject(draft, research) {
  const { id, report } = await post("/projects", { draft, research });
  toast(`Started. It uses ${report.used.length} of ${plural(report.total, "source")}.`);
  go("writing", id);
}

export function newProjectForm(onStarted) {
  const draft = picker("draft", "1. Your draft", "Find a note or a folder");
  const research = picker("research", "2. Its research", "Find a folder of notes");
  const refresh = () => Promise.all([draft.refresh(), research.refresh()]);
  const button = h("button.primary", START);

  function onsubmit(event) {
    event.preventDefault();
    const chosen = [draft.chosen(), research.chosen()];
    if (button.textContent !== START) return;
    if (!chosen.every(Boolean)) return toast("Choose a draft and its research.", { failed: true });
    button.textContent = "Reading the research…";
    act(async () => {
      await startProject(...chosen).finally(() => (button.textContent = START));
      draft.clear();
      research.clear();
      onStarted();
    });
  }

  const element = h(
    "form.card.stack",
    { "aria-label": "New project", onsubmit },
    h(".pair", draft.element, research.element),
    h(
      ".spread",
      h("p.small.muted", "amem writes a list of sources beside the draft. It never changes the draft or the research."),
      button,
    ),
  );
  return { element, refresh, poll: () => element.checkVisibility() && refresh(), focus: () => draft.input.focus() };
}
