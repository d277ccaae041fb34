// A stand-in for Obsidian, written from obsidian.d.ts, that loads the installed plugin into a browser page.
// As in Flatpak, there is no `process.kill`. obsidian_support.py does what needs the disk or the network.

function system(...call) {
  const request = new XMLHttpRequest();
  request.open("POST", "/system", false);
  request.send(JSON.stringify(call));
  if (request.status !== 200) throw new Error(request.responseText);
  return JSON.parse(request.responseText);
}

const bridged = (name) => (...values) => system(name, ...values);
const hasher = (name) => (_, ...key) => ({ update: (text) => ({ digest: () => system(name, text, ...key) }) });

// The helpers that Obsidian adds to the DOM.
Object.assign(Node.prototype, {
  createEl(tag, options) { return this.appendChild(createEl(tag, options)); },
  createDiv(options) { return this.createEl("div", options); },
  createSpan(options) { return this.createEl("span", options); },
  setText(text) { this.textContent = text; },
  empty() { this.replaceChildren(); },
  addClass(name) { this.classList.add(name); },
  hasClass(name) { return this.classList.contains(name); },
  onWindowMigrated(listener) { this.onMigrated = listener; },
});
Object.defineProperty(Node.prototype, "win", { get() { return this.ownerDocument.defaultView; } });

function createEl(tag, { text = "", cls = "", href, attr = {} } = {}) {
  const element = Object.assign(document.createElement(tag), { textContent: text, className: cls }, href && { href });
  for (const [name, value] of Object.entries(attr)) element.setAttribute(name, value);
  return element;
}

function createFragment(build) {
  const fragment = document.createDocumentFragment();
  build(fragment);
  return fragment;
}

const createDiv = (options) => createEl("div", options);
// The plugin's pauses are cut short, but not its patience with a slow daemon.
const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms > 5000 ? ms : Math.min(ms, 300)));
const normalizePath = (path) => path.replace(/^\/|\/$/g, "").replace(/[\u00a0\u202f]/g, " ").normalize() || "/";
const part = (id) => document.getElementById(id);

class TFolder {
  constructor(path) { Object.assign(this, { path, name: path.split("/").pop() }); }
  isRoot() { return this.path === "/"; }
}

class TFile {
  constructor(path) {
    const [, folder, basename, extension] = path.match(/^(.*\/)?(.*)\.(.*)$/);
    Object.assign(this, { path, basename, extension, name: `${basename}.${extension}` });
    this.parent = new TFolder(normalizePath(folder ?? ""));
  }
}

const opened = []; // [path, line from 0]
const commands = {};
const handlers = {};
const viewMakers = {};
const leaves = [];
let activeFile = null;
let saves = 0;
const trigger = (name, ...values) => handlers[name]?.forEach((handler) => handler(...values));

class Leaf {
  getViewState() { return { state: { file: this.file?.path } }; }
  async openFile(file, { eState }) {
    Object.assign(this, { type: "markdown", file });
    opened.push([file.path, eState.line]);
    activate(file.path);
  }
  async setViewState({ type }) {
    Object.assign(this, { type, view: viewMakers[type](this) });
    part(type).append(this.view.contentEl);
    await this.view.onOpen();
  }
}

const app = {
  vault: {
    adapter: { getBasePath: bridged("vault") },
    getFileByPath: (path) => (system("files").map(normalizePath).includes(path) ? new TFile(path) : null),
    getAllFolders: () => ["/", ...system("folders")].map((path) => new TFolder(normalizePath(path))),
  },
  workspace: {
    on: (name, handler) => (handlers[name] ??= []).push(handler),
    onLayoutReady: (ready) => ready(),
    getActiveFile: () => activeFile,
    getActiveViewOfType: () => ({ save: async () => saves++ }),
    getLeavesOfType: (type) => leaves.filter((leaf) => leaf.type === type),
    getLeaf: () => leaves[leaves.push(new Leaf()) - 1],
    revealLeaf: async () => {},
    async ensureSideLeaf(type) { if (!this.getLeavesOfType(type).length) await this.getLeaf().setViewState({ type }); },
  },
};

class Component {
  app = app;
  register() {}
  registerEvent() {}
  registerDomEvent(target, type, listener) { target.addEventListener(type, listener); }
}

class SuggestModal extends Component {
  modalEl = createDiv();
  inputEl = this.modalEl.createEl("input");
  resultContainerEl = this.modalEl.createDiv();
  setPlaceholder(text) { this.inputEl.placeholder = text; }
  open() {
    part("modal").replaceChildren(this.modalEl);
    this.inputEl.onkeydown = ({ key }) => key === "Escape" && this.modalEl.remove();
    this.inputEl.oninput = () => this.list();
    this.list();
  }
  async list() {
    const items = await this.getSuggestions(this.inputEl.value);
    this.resultContainerEl.setText(items.length ? "" : this.emptyStateText);
    for (const item of items) {
      const row = this.resultContainerEl.createDiv({ cls: "suggestion-item" });
      this.renderSuggestion(item, row);
      row.onclick = () => {
        this.modalEl.remove();
        this.onChooseSuggestion(item);
      };
    }
  }
}

const obsidian = {
  TFile,
  TFolder,
  SuggestModal,
  normalizePath,
  debounce: (action, ms) => () => sleep(ms).then(action),
  MarkdownView: class {},
  setTooltip: (element, text) => (element.title = text),
  Plugin: class extends Component {
    addCommand(command) { commands[command.id] = command; }
    addStatusBarItem() { return part("status"); }
    registerView(type, make) { viewMakers[type] = make; }
  },
  ItemView: class extends Component {
    contentEl = createDiv({ cls: "view-content" });
  },
  FuzzySuggestModal: class extends SuggestModal {
    getSuggestions() { return this.getItems(); }
    renderSuggestion(item, row) { row.setText(this.getItemText(item)); }
    onChooseSuggestion(item) { this.onChooseItem(item); }
  },
  Notice: class {
    constructor(message) { (this.element = part("notices").createDiv()).append(message); }
    hide() { this.element.remove(); }
  },
  async requestUrl(given) {
    const request = typeof given === "string" ? { url: given } : given;
    const response = await fetch("/system", { method: "POST", body: JSON.stringify(["request", request]) });
    const { status, text } = await response.json();
    if (status >= 400 && request.throw !== false) throw new Error(`Request failed, status ${status}`);
    return { status, get json() { return JSON.parse(text); } };
  },
};

const modules = {
  obsidian,
  "node:crypto": { createHash: hasher("sha256"), createHmac: hasher("hmac"), randomUUID: () => crypto.randomUUID() },
  "node:fs": { readFileSync: bridged("read"), readdirSync: bridged("list"), realpathSync: { native: bridged("realpath") } },
  "node:os": { homedir: bridged("home") },
  "node:path": { isAbsolute: (path) => path.startsWith("/"), join: bridged("join"), relative: bridged("relative") },
};

// What a user does.

function activate(path) {
  activeFile = new TFile(path);
  trigger("file-open", activeFile);
}

function command(id) {
  const { callback, checkCallback } = commands[id];
  return callback ? callback() : checkCallback(true) && checkCallback(false);
}

function folderMenu(path) {
  const item = { setTitle: () => item, setIcon: () => item, onClick: (click) => click() };
  trigger("file-menu", { addItem: (build) => build(item) }, new TFolder(path));
}

function switchTheme() {
  document.body.classList.toggle("theme-dark");
  trigger("css-change");
}

function movePane(win) {
  const { contentEl } = app.workspace.getLeavesOfType("amem-review")[0].view;
  const isMigration = contentEl.win !== win;
  if (win !== window) win.document.head.innerHTML = document.head.innerHTML;
  win.document.body.append(contentEl);
  if (isMigration) contentEl.onMigrated(win);
}

// A desktop program does not get the shell's AMEM_HOME.
const loaded = {};
new Function("require", "module", "process", system("plugin", "main.js"))((name) => modules[name], loaded, { env: {} });
document.head.createEl("style", { text: system("plugin", "styles.css") });
new loaded.exports.default().onload();
