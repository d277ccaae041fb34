// Searches the vault, and shows the best passage of each note.
import { h, lineRange, sentence } from "./dom.js";
import { noteLink, remember, remembered } from "./host.js";
import { draftFrom } from "./runners_up.js";
import { searchBox } from "./search.js";

const box = searchBox("A question, or some words", 10, answer);
box.input.value = remembered("sessionStorage", "question") ?? "";
box.input.addEventListener("input", () => remember("sessionStorage", "question", box.input.value));
// So that the keys of the page work again.
box.input.addEventListener("keydown", ({ key }) => key === "Escape" && document.getElementById("view").focus());

export const ask = {
  title: "Ask",
  element: h(
    ".section",
    h(
      ".column",
      h("div", h("h1", "Ask your notes"), h("p.muted", "Each passage is as your note has it, and opens in Obsidian.")),
      box.element,
    ),
  ),
  poll: () => box.element.isConnected && box.refresh(),
};

function answer({ results, confident, corrections, notices }) {
  const respelt = Object.entries(corrections).map(([typed, found]) => `Searched for “${found}”, not “${typed}”.`);
  return [
    !confident &&
      h("p.notice", `Nothing close was found.${results.length ? " These are only the nearest notes." : ""}`),
    [...respelt, ...notices].map((text) => h("p.small.muted", sentence(text))),
    results.map(passage),
  ];
}

function passage({ path, title, heading, lines, text, matched }) {
  const place = [path, heading !== title && heading, lineRange(...lines)].filter(Boolean).join(" · ");
  const button = h("button.small", { "data-key": path, onclick: () => draftFrom(path) }, "Draft a skill");
  return h(
    "article.card.stack.hit",
    h(".spread", h("div", h("h2", noteLink(path, title, lines[0])), h("p.small.muted", place)), button),
    h("pre", marked(text, matched)),
  );
}

function marked(text, words) {
  const wanted = new Set(words.map((word) => word.toLowerCase()));
  return text.split(/([\p{L}\p{N}]+)/u).map((part) => (wanted.has(part.toLowerCase()) ? h("mark", part) : part));
}
