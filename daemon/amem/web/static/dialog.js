// Small questions, asked over the page.
import { h } from "./dom.js";

/** `content(close)` gives what stands between the title and Cancel. */
export function openDialog(title, content, ...buttons) {
  const dialog = h("dialog.question", { "aria-label": title, closedby: "any", onclose: () => dialog.remove() });
  const close = () => dialog.close();
  const cancel = h("button", { onclick: close }, "Cancel");
  dialog.append(h(".stack", h("h2", title), content(close), h(".actions", cancel, buttons)));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** `fields` are labels that hold inputs. `action` gets the values of those that are filled in or ticked. */
export function askFor(title, fields, label, action) {
  const values = () =>
    [...dialog.querySelectorAll("input")]
      .filter(({ type, checked, value }) => (type === "text" ? value.trim() : checked))
      .map(({ value }) => value);
  const submit = () => {
    if (button.disabled) return;
    dialog.close();
    action(values());
  };
  const button = h("button.primary", { onclick: submit }, label);
  const dialog = openDialog(title, () => fields, button);
  const check = () => (button.disabled = !values().length);
  dialog.addEventListener("input", check);
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    submit();
  });
  check();
}

export const choice = (type, value, ...label) =>
  h("label.choice", h("input", { type, value, name: "choice" }), h("span", label));
