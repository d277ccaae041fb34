// A box that searches the vault as one types.
import { get } from "./api.js";
import { openDialog } from "./dialog.js";
import { fill, h, sentence } from "./dom.js";

const PAUSE_MS = 250;

/** `draw(answer)` gives what stands under the box. */
export function searchBox(label, limit, draw) {
  const input = h("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    autofocus: true,
    maxlength: 4000,
  });
  const results = h(".stack", { "aria-live": "polite" });
  let timer;
  let drawn = "";

  async function search() {
    const q = input.value.trim();
    // Half-typed words are no sign that a job recurs, so they are not logged.
    const answer = q && (await get("/search", { q, limit, log: false }).catch(({ message }) => ({ message })));
    if (q !== input.value.trim() || JSON.stringify(answer) === drawn) return;
    drawn = JSON.stringify(answer);
    fill(results, answer && (answer.message ? h("p.notice", h("span", sentence(answer.message))) : draw(answer)));
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MS);
  });
  return { element: h(".stack", input, results), input, search };
}

export function pickNote(title, label, action, except = []) {
  openDialog(title, (close) => {
    const row = (hit) => {
      const onclick = () => {
        close();
        action(hit);
      };
      return h("li.spread", h("div", hit.title, h("p.small.muted", hit.path)), h("button", { onclick }, label));
    };
    return searchBox("Search your notes", 8 + Math.min(except.length, 50), ({ results }) => {
      const rows = results.filter(({ path }) => !except.includes(path)).map(row);
      return rows.length ? h("ul.plain.rows", rows) : h("p.muted", "No other note has these words.");
    }).element;
  });
}
