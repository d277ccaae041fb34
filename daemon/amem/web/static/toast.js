// Runs actions, says what each did, and offers to take it back.
import { fill, h, sentence } from "./dom.js";

const SHOWN_MS = 12_000;
const DOUBLE_CLICK_MS = 700;
const element = document.getElementById("toast");
let timer;
let pendingUndo = null;

/** `label` says what `undo` will do. `next` is a button that offers a way on. */
export function toast(text, { undo = null, label = "Undo", next = null, failed = false } = {}) {
  pendingUndo = undo;
  const button = undo && h("button.quiet", { onclick: undoLast }, label, h("kbd", { "aria-hidden": "true" }, "u"));
  fill(element, h(failed ? ".toast.failed" : ".toast", h("span", sentence(text)), button, next));
  clearTimeout(timer);
  timer = setTimeout(clear, SHOWN_MS);
}

function clear() {
  if (element.matches(":hover, :focus-within")) timer = setTimeout(clear, SHOWN_MS);
  else {
    pendingUndo = null;
    fill(element);
  }
}

export function undoLast() {
  const undo = pendingUndo;
  pendingUndo = null;
  undo?.();
}

let queue = Promise.resolve();
let refresh;
let cause = null; // the click or key that is being handled
const heldKeys = new Set();

export const whenActed = (action) => (refresh = action);

/** Runs actions in turn, shows a refusal, and then has the page refreshed. */
export function act(action) {
  const release = blockRepeat();
  queue = queue.then(async () => {
    document.body.classList.add("acting");
    try {
      await action();
    } catch (error) {
      toast(error.message, { failed: true });
    }
    await refresh();
    document.body.classList.remove("acting");
    setTimeout(release, DOUBLE_CLICK_MS);
  });
}

/** The second half of a double click, or of a key pressed twice, would hit the row that has moved up meanwhile. */
function blockRepeat() {
  if (cause?.key) {
    const { key } = cause;
    heldKeys.add(key);
    return () => heldKeys.delete(key);
  }
  const shield = h(".shield");
  if (cause?.detail) {
    Object.assign(shield.style, { left: `${cause.clientX}px`, top: `${cause.clientY}px` });
    shield.addEventListener("mousedown", (event) => event.preventDefault());
    document.body.append(shield);
  }
  return () => shield.remove();
}

function noteCause(event) {
  if (heldKeys.has(event.key) && !event.target.matches("input, textarea")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  // Enter and Space on a button make a click with no `detail`; their key is the cause.
  if (event.key || event.detail) cause = event;
}

addEventListener("click", noteCause, true);
addEventListener("keydown", noteCause, true);
