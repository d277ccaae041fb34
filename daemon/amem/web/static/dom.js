// All text enters the page through these, as text nodes.

/** `h("p.note", {title: "x"}, "text", child)`. Attributes are optional; empty children are skipped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function build(element, classes, rest) {
  element.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest));
  return element;
}

// An agent reads characters that a person cannot see, so they are spelt out.
const UNSEEN = /[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e01ef}]/gu;
const spell = (character) => `⟨U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`;

const present = (children) =>
  children
    .flat(Infinity)
    .filter(Boolean)
    .map((child) => (typeof child === "string" ? child.replace(UNSEEN, spell) : child));

/** Replaces the content, and gives the focus back to the control with the same `data-key`, or else to a neighbour. */
export function fill(element, ...children) {
  const controls = () => [...element.querySelectorAll("[data-key]")].filter((control) => control.checkVisibility());
  const focused = element.contains(document.activeElement) && document.activeElement;
  const place = controls().indexOf(focused);
  element.replaceChildren(...present(children));
  if (!focused || focused === element) return;
  const now = controls().filter((control) => !control.disabled);
  const same = focused.isConnected ? focused : now.find(({ dataset }) => dataset.key === focused.dataset.key);
  (same ?? now[Math.min(place, now.length - 1)] ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}

/** Opens a section, at one of its rows. */
export const go = (section, item) => dispatchEvent(new CustomEvent("go", { detail: { section, item } }));

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const noteName = (path) => path.split("/").pop().replace(/\.md$/i, "");

export const lineRange = (first, last) => (first === last ? `line ${first}` : `lines ${first}–${last}`);

/** amem's own sentences put commands between backticks. */
export const sentence = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

export function meter(value, max, label) {
  const level = h("span");
  level.style.width = `${Math.min(100, (100 * value) / max)}%`;
  return h(".meter", { role: "meter", "aria-label": label, "aria-valuenow": value, "aria-valuemax": max }, level);
}

const folds = new Map();

/** A `details` element that stays as the user left it when the page is drawn again. */
export function fold(key, summary, content, openAtFirst = false) {
  const onclick = ({ currentTarget }) => folds.set(key, !currentTarget.parentNode.open);
  return h(
    "details",
    { open: folds.get(key) ?? openAtFirst },
    h("summary", { "data-key": key, onclick }, summary),
    content,
  );
}

export const emptyState = (title, ...content) =>
  h("section.empty", h("img", { src: "/static/icon.svg", alt: "", width: 44, height: 44 }), h("h1", title), content);
