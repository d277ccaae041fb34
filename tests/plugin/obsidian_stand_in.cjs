// Loads an installed plugin with a stand-in for the `obsidian` module, written from obsidian.d.ts. Its HTTP is real.
// Each input line is a JSON array, [action, ...arguments]; each output line is that action's result.
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const readline = require("node:readline");

const vault = process.argv[2];
const seen = { notices: [], opened: [], saves: 0 };
const commands = {};
const handlers = {};
const leaves = [];
let activeFile = null;
let modal = null;
let makeView = null;

class Element {
  constructor(tag, { text = "", attr = {} } = {}) {
    Object.assign(this, { tag, text, attr, children: [], listeners: {}, contentWindow: {} });
  }
  get win() { return this; }
  get allText() { return this.text + this.children.map((child) => child.allText).join("\n"); }
  find(tag) { return this.tag === tag ? this : this.children.map((child) => child.find(tag)).find(Boolean); }
  createEl(tag, options) { return this.children[this.children.push(new Element(tag, options)) - 1]; }
  createDiv(options) { return this.createEl("div", options); }
  createSpan(options) { return this.createEl("span", options); }
  addEventListener(type, listener) { this.listeners[type] = listener; }
  setText(text) { this.text = text; }
  empty() { this.children = []; }
  addClass() {}
  hasClass(name) { return name === "theme-dark"; }
}

class TFolder {
  constructor(at) { this.path = at === "." ? "/" : at; }
  isRoot() { return this.path === "/"; }
}

class TFile {
  constructor(at) {
    const { name, ext } = path.parse(at);
    Object.assign(this, { path: at, basename: name, extension: ext.slice(1), parent: new TFolder(path.dirname(at)) });
  }
}

class Component {
  registerEvent() {}
  registerDomEvent(element, type, listener) { element.addEventListener(type, listener); }
}

const statusItem = new Element("div");
const app = {
  vault: {
    adapter: { getBasePath: () => vault },
    getFileByPath: (at) => (fs.existsSync(path.join(vault, at)) ? new TFile(at) : null),
  },
  workspace: {
    on: (name, handler) => (handlers[name] = handler),
    onLayoutReady: (ready) => ready(),
    getActiveFile: () => activeFile,
    getActiveViewOfType: () => ({ save: async () => seen.saves++ }),
    getLeavesOfType: () => leaves,
    revealLeaf: async () => {},
    getLeaf: () => ({
      openFile: async (file, { eState }) => seen.opened.push([file.path, eState.line]),
      async setViewState() {
        leaves.push(this);
        this.view = makeView(this);
        await this.view.onOpen();
      },
    }),
  },
};

const obsidian = {
  TFile,
  TFolder,
  MarkdownView: class {},
  setTooltip: (element, text) => (element.tooltip = text),
  Plugin: class extends Component {
    app = app;
    addCommand(command) { commands[command.id] = command; }
    addStatusBarItem() { return statusItem; }
    registerView(_, make) { makeView = make; }
  },
  ItemView: class extends Component {
    app = app;
    contentEl = new Element("div");
  },
  SuggestModal: class {
    app = app;
    setPlaceholder() {}
    open() { modal = this; }
  },
  Notice: class {
    constructor(message) { seen.notices.push(typeof message === "string" ? new Element("div", { text: message }) : message); }
    hide() {}
  },
  async requestUrl({ url, method, headers, contentType, body, throw: throws = true }) {
    const response = await fetch(url, { method, body, headers: { ...headers, ...(contentType && { "Content-Type": contentType }) } });
    if (throws && response.status >= 400) throw new Error(`Request failed, status ${response.status}`);
    return { status: response.status, json: await response.json() };
  },
};

Object.assign(globalThis, {
  document: { body: new Element("body") },
  sleep: (ms) => new Promise((resume) => setTimeout(resume, Math.min(ms, 100))),
  createFragment(build) {
    const fragment = new Element("fragment");
    build(fragment);
    return fragment;
  },
});
const load = Module._load;
Module._load = (name, ...rest) => (name === "obsidian" ? obsidian : load(name, ...rest));
const plugin = new (require(path.join(vault, ".obsidian/plugins/amem/main.js")).default)();
plugin.onload();

const pane = () => leaves[0]?.view.contentEl;
const actions = {
  state: () => ({
    ...seen,
    notices: seen.notices.map((notice) => notice.allText),
    status: statusItem.text,
    tooltip: statusItem.tooltip,
    pane: pane()?.find("iframe")?.attr.src ?? pane()?.allText ?? "",
  }),
  command(id, note) {
    activeFile = note ? new TFile(note) : null;
    const { callback, checkCallback } = commands[id];
    return callback ? callback() : checkCallback(true) && checkCallback(false);
  },
  folderMenu(folder) {
    const item = { setTitle: () => item, setIcon: () => item, onClick: (click) => click() };
    handlers["file-menu"]({ addItem: (build) => build(item) }, new TFolder(folder));
  },
  async recall(query) {
    commands.recall.callback();
    const hits = await modal.getSuggestions(query);
    const list = new Element("div");
    for (const hit of hits) modal.renderSuggestion(hit, list.createDiv());
    if (hits.length) modal.onChooseSuggestion(hits[0]);
    return list.allText || modal.emptyStateText;
  },
  clickStatus: () => statusItem.listeners.click(),
  clickNotice: () => seen.notices.at(-1).find("a").listeners.click(),
  message: (data, fromPage) => pane().listeners.message({ data, source: fromPage ? pane().find("iframe").contentWindow : {} }),
};

readline
  .createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const [action, ...values] = JSON.parse(line);
    console.log(JSON.stringify((await actions[action](...values)) ?? null));
  })
  .on("close", () => process.exit());
