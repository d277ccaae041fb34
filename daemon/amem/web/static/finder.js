// A search field with its matches below. It is made once, so that drawing the page again loses no typing.
import { fill, h, sentence } from "./dom.js";

/** `find(words)` fetches the matches, and `draw(matches, words)` gives their elements. */
export function finder(label, find, draw, pauseMs = 0) {
  const input = h("input", { type: "search", "aria-label": label, placeholder: label, autocomplete: "off" });
  const list = h("div", { "aria-live": "polite" });
  let shown;
  let timer;

  async function refresh() {
    const words = input.value;
    const matches = await find(words).catch((error) => ({ error: error.message }));
    const state = JSON.stringify([words, matches]);
    // An answer may be overtaken by the next key.
    if (words !== input.value || state === shown) return;
    shown = state;
    fill(list, matches.error ? h("p.small.muted", sentence(matches.error)) : draw(matches, words));
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, pauseMs);
  });
  return { element: h(".stack", input, list), input, refresh };
}
