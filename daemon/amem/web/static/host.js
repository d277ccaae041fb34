// What differs between a browser tab and a pane in Obsidian, the only page that may frame this one.
import { h } from "./dom.js";

export const inObsidian = window.parent !== window;
let vaultPath = "";

export const setVault = (path) => (vaultPath = path);

export const vaultName = () => vaultPath.split("/").pop();

/** The vault-relative form of a generated file's path; null if it lies outside. */
export const pathInVault = (path) => (path?.startsWith(`${vaultPath}/`) ? path.slice(vaultPath.length + 1) : null);

export const tellObsidian = (message) => inObsidian && window.parent.postMessage(message, "*");

export function openNote(path, line) {
  return (event) => {
    if (!inObsidian) return;
    event.preventDefault();
    tellObsidian({ open: path, line });
  };
}

/** As `obsidian_uri` in vault/views.py, which says why. */
export function noteUrl(path) {
  const vault = encodeURIComponent(vaultName());
  const file = path.normalize("NFC").replace(/[\u00a0\u202f]/g, " ");
  if (file.includes("#")) return `obsidian://search?vault=${vault}&query=${encodeURIComponent(`path:"${file}"`)}`;
  return `obsidian://open?vault=${vault}&file=${encodeURIComponent(file)}`;
}

export const noteLink = (path, label, line = 1) =>
  h("a", { href: noteUrl(path), title: `Open ${path} in Obsidian`, onclick: openNote(path, line) }, label);

// A frame may be denied storage.
export function remembered(storage, name) {
  try {
    return window[storage].getItem(name);
  } catch {
    return null;
  }
}

export function remember(storage, name, value) {
  try {
    window[storage].setItem(name, value);
  } catch {
    // It then lasts until the page is closed.
  }
}

export function setUpTheme(given) {
  const apply = (theme) => ["light", "dark"].includes(theme) && (document.documentElement.dataset.theme = theme);
  apply(given ?? remembered("localStorage", "theme"));
  // In a pop-out window the sender is not the parent, but Obsidian's main window.
  addEventListener("message", ({ data }) => inObsidian && apply(data?.theme));
}

export function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  remember("localStorage", "theme", dataset.theme);
}
