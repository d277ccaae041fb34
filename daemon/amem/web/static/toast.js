// Says what an action did, and offers to take it back.
import { fill, h, sentence } from "./dom.js";

const SHOWN_MS = 12_000;
const element = document.getElementById("toast");
let timer;
let pendingUndo = null;

export function toast(text, { undo = null, failed = false } = {}) {
  pendingUndo = undo;
  const button = undo && h("button.quiet", { onclick: undoLast }, "Undo", h("kbd", { "aria-hidden": "true" }, "u"));
  fill(element, h(failed ? ".toast.failed" : ".toast", h("span", sentence(text)), button));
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

let acting = false;

/** Runs one action at a time, shows its refusal, and then has the page refreshed. */
export async function act(action) {
  if (acting) return;
  acting = true;
  document.body.classList.add("acting");
  try {
    await action();
  } catch (error) {
    toast(error.message, { failed: true });
  } finally {
    acting = false;
    document.body.classList.remove("acting");
    dispatchEvent(new Event("acted"));
  }
}
