// Searching the vault as one types.
import { get } from "./api.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { finder } from "./finder.js";

const PAUSE_MS = 250;

/** `draw(answer)` gives what stands under the box. */
export function searchBox(label, limit, draw) {
  // Half-typed words are no sign that a job recurs, so they are not logged.
  const find = async (q) => q.trim() && get("/search", { q, limit, log: false });
  const box = finder(label, find, (answer) => answer && h(".stack", draw(answer)), PAUSE_MS);
  box.input.autofocus = true;
  return box;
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
