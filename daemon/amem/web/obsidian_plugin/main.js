// Built from plugin/src by `npm run build`. Do not edit.
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// src/main.ts
var main_exports = {};
__export(main_exports, {
  default: () => AmemPlugin
});
module.exports = __toCommonJS(main_exports);
var import_node_fs2 = require("node:fs");
var import_node_path2 = require("node:path");
var import_obsidian5 = require("obsidian");

// src/daemon.ts
var import_obsidian = require("obsidian");

// src/locate.ts
var import_node_crypto = require("node:crypto");
var import_node_fs = require("node:fs");
var import_node_os = require("node:os");
var import_node_path = require("node:path");
function locateDaemon(vaultPath) {
  const vault = import_node_fs.realpathSync.native(vaultPath);
  const pointer = (0, import_node_path.join)((0, import_node_os.homedir)(), ".local/state/amem/homes", (0, import_node_crypto.createHash)("sha256").update(vault).digest("hex"));
  for (const home of [read(pointer), process.env.AMEM_HOME, (0, import_node_path.join)((0, import_node_os.homedir)(), ".amem")]) {
    const address = home ? addressIn(home, vault) : null;
    if (address) return address;
  }
  return null;
}
function addressIn(home, vault) {
  try {
    const written = JSON.parse(read((0, import_node_path.join)(home, "http.json")));
    process.kill(written.pid, 0);
    const token = read((0, import_node_path.join)(home, "http.token"));
    const fits = import_node_fs.realpathSync.native(written.vault) === vault && /^http:\/\/127\.0\.0\.1:\d+$/.test(written.url);
    return fits && token ? { url: written.url, token } : null;
  } catch {
    return null;
  }
}
function read(file) {
  try {
    return (0, import_node_fs.readFileSync)(file, "utf8").trim();
  } catch {
    return "";
  }
}

// src/daemon.ts
var NOT_RUNNING = "amem is not running for this vault. Start it in a terminal with: amem run";
var WAIT_SECONDS = 50;
var NotRunning = class extends Error {
  constructor() {
    super(NOT_RUNNING);
  }
};
var Daemon = class {
  constructor(vaultPath) {
    this.vaultPath = vaultPath;
  }
  vaultPath;
  events(after) {
    return this.call(after === void 0 ? "/events" : `/events?after=${after}&wait=${WAIT_SECONDS}`);
  }
  async status() {
    const { waiting, research } = await this.call("/status");
    return { waiting: waiting.drafts.length + waiting.updates.length, research };
  }
  /** Asked at each pause in typing, so it is not logged as a recall. */
  async search(query) {
    const path = `/search?q=${encodeURIComponent(query)}&limit=20&log=false&fresh=false`;
    return (await this.call(path)).results;
  }
  /** By asking, the user says that the job recurs. */
  draftSkill(note) {
    return this.call("/drafts", { targets: [note], recurring: true });
  }
  distill(folder) {
    return this.call("/distill", { content: [folder] });
  }
  async pageUrl() {
    return (await this.call("/tickets", {})).url;
  }
  async call(path, body) {
    const address = locateDaemon(this.vaultPath);
    if (!address) throw new NotRunning();
    const response = await (0, import_obsidian.requestUrl)({
      url: `${address.url}/v1${path}`,
      headers: { Authorization: `Bearer ${address.token}` },
      throw: false,
      ...body && { method: "POST", contentType: "application/json", body: JSON.stringify(body) }
    }).catch(() => {
      throw new NotRunning();
    });
    if (response.status >= 400) throw new Error(`amem: ${response.json.error} ${response.json.advice}`);
    return response.json;
  }
};
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

// src/open.ts
var import_obsidian2 = require("obsidian");
async function openNote(app, path, line = 1, newTab = false) {
  const file = app.vault.getFileByPath(path);
  if (file) await app.workspace.getLeaf(newTab).openFile(file, { eState: { line: line - 1 } });
  else new import_obsidian2.Notice(`${path} is not in this vault.`);
}

// src/pane.ts
var import_obsidian3 = require("obsidian");
var REVIEW_VIEW = "amem-review";
var ICON = "sprout";
var ReviewPane = class extends import_obsidian3.ItemView {
  constructor(leaf, daemon) {
    super(leaf);
    this.daemon = daemon;
  }
  daemon;
  frame = null;
  slug = "";
  getViewType() {
    return REVIEW_VIEW;
  }
  getDisplayText() {
    return "amem review";
  }
  getIcon() {
    return ICON;
  }
  async onOpen() {
    this.contentEl.addClass("amem-pane");
    this.registerDomEvent(this.contentEl.win, "message", (event) => this.onMessage(event));
    this.registerEvent(
      this.app.workspace.on("css-change", () => this.frame?.contentWindow?.postMessage({ theme: theme() }, "*"))
    );
    await this.show();
  }
  async show(slug = this.slug) {
    this.slug = slug;
    try {
      const src = `${await this.daemon.pageUrl()}&theme=${theme()}&item=${encodeURIComponent(slug)}`;
      this.contentEl.empty();
      const attr = { src, title: "amem review", sandbox: "allow-scripts allow-same-origin" };
      this.frame = this.contentEl.createEl("iframe", { attr });
    } catch (error) {
      this.contentEl.empty();
      this.frame = null;
      this.contentEl.createEl("p", { text: messageOf(error), cls: "amem-pane-message" });
    }
  }
  onMessage({ source, data }) {
    if (!this.frame || source !== this.frame.contentWindow) return;
    if (data.signedOut) void this.show();
    else if (typeof data.open === "string") void openNote(this.app, data.open, Number(data.line) || 1, true);
  }
};
function theme() {
  return document.body.hasClass("theme-dark") ? "dark" : "light";
}

// src/recall.ts
var import_obsidian4 = require("obsidian");
var PAUSE_MS = 120;
var NOTHING_FOUND = "No note matches.";
var RecallModal = class extends import_obsidian4.SuggestModal {
  constructor(app, daemon) {
    super(app);
    this.daemon = daemon;
    this.setPlaceholder("Ask your notes\u2026");
  }
  daemon;
  query = "";
  hits = [];
  async getSuggestions(query) {
    this.query = query;
    await sleep(PAUSE_MS);
    if (query !== this.query) return this.hits;
    let hits = [];
    try {
      if (query.trim()) hits = await this.daemon.search(query);
      this.emptyStateText = NOTHING_FOUND;
    } catch (error) {
      this.emptyStateText = messageOf(error);
    }
    if (query === this.query) this.hits = hits;
    return this.hits;
  }
  renderSuggestion(hit, element) {
    element.createDiv({ text: hit.title });
    element.createDiv({ text: hit.text, cls: "amem-hit-text" });
    element.createDiv({ text: `${hit.path}:${hit.lines[0]}`, cls: "amem-hit-place" });
  }
  onChooseSuggestion(hit) {
    void openNote(this.app, hit.path, hit.lines[0]);
  }
};

// src/main.ts
var RETRY_MS = 3e3;
var NOTICE_MS = 1e4;
var MAKE_SKILL = "Make a skill from this note";
var DISTILL = "Distill this folder";
var toCheckText = (count) => count === 1 ? "1 place in the draft differs from its source." : `${count} places in the draft differ from their sources.`;
var AmemPlugin = class extends import_obsidian5.Plugin {
  daemon;
  statusItem;
  unloaded = false;
  discrepancies = /* @__PURE__ */ new Map();
  onload() {
    this.daemon = new Daemon(this.app.vault.adapter.getBasePath());
    this.registerView(REVIEW_VIEW, (leaf) => new ReviewPane(leaf, this.daemon));
    this.statusItem = this.addStatusBarItem();
    this.statusItem.addClass("mod-clickable");
    this.registerDomEvent(this.statusItem, "click", () => void this.review());
    this.addCommands();
    this.addMenuItems();
    this.app.workspace.onLayoutReady(() => void this.follow());
  }
  onunload() {
    this.unloaded = true;
  }
  addCommands() {
    const onActiveNote = (action) => (checking) => {
      const note = this.app.workspace.getActiveFile();
      if (note?.extension !== "md") return false;
      if (!checking) void action(note);
      return true;
    };
    this.addCommand({ id: "review", name: "Review suggestions", callback: () => this.review() });
    this.addCommand({ id: "recall", name: "Recall", callback: () => new RecallModal(this.app, this.daemon).open() });
    this.addCommand({
      id: "make-skill",
      name: MAKE_SKILL,
      checkCallback: onActiveNote((note) => this.makeSkill(note))
    });
    this.addCommand({ id: "distill", name: DISTILL, checkCallback: onActiveNote((note) => this.distill(note.parent)) });
  }
  addMenuItems() {
    this.registerEvent(
      this.app.workspace.on("file-menu", (menu, file) => {
        const add = (title, action) => menu.addItem((item) => item.setTitle(title).setIcon(ICON).onClick(action));
        if (file instanceof import_obsidian5.TFolder) add(DISTILL, () => this.distill(file));
        else if (file instanceof import_obsidian5.TFile && file.extension === "md") add(MAKE_SKILL, () => this.makeSkill(file));
      })
    );
  }
  /** `requestUrl` cannot stream, so this asks for events with a long wait, again and again. */
  async follow() {
    let last;
    let running;
    while (!this.unloaded) {
      try {
        const news = await this.daemon.events(running ? last : void 0);
        if (this.unloaded) return;
        last = news.last;
        this.announce(news.events);
        if (!running || news.events.length) {
          const { waiting, research } = await this.daemon.status();
          const toCheck = research.reduce((sum, file) => sum + file.discrepancies, 0);
          const counts = [waiting && `${waiting} to review`, toCheck && `${toCheck} to check`].filter(Boolean);
          this.showStatus(counts.length ? `amem: ${counts.join(", ")}` : "amem", "Open the review pane");
          this.announceDiscrepancies(research, Boolean(running));
        }
        if (running === false) this.reloadPanes();
        running = true;
      } catch (error) {
        if (this.unloaded) return;
        this.showStatus(error instanceof NotRunning ? "amem: not running" : "amem: trouble", messageOf(error));
        if (running) this.reloadPanes();
        running = false;
        await sleep(RETRY_MS);
      }
    }
  }
  showStatus(text, tooltip) {
    this.statusItem.setText(text);
    (0, import_obsidian5.setTooltip)(this.statusItem, tooltip, { placement: "top" });
  }
  announce(events) {
    const drafts = events.filter(({ kind }) => kind === "suggestion" || kind === "update_waiting");
    const [first] = drafts;
    if (!first) return;
    const name = first.data.title ?? first.data.slug;
    let text = first.kind === "suggestion" ? `amem suggests a skill: ${name}.` : `amem has an update for ${name}.`;
    if (drafts.length > 1) text = `amem has ${drafts.length} new drafts.`;
    const notice = new import_obsidian5.Notice(
      createFragment((fragment) => {
        const link = fragment.createSpan({ text: `${text} ` }).createEl("a", { text: "Review" });
        link.addEventListener("click", () => {
          notice.hide();
          void this.review(first.data.slug);
        });
      }),
      NOTICE_MS
    );
  }
  /** Only when a draft has more than before, so that a known one does not nag at each save. */
  announceDiscrepancies(research, isNews) {
    for (const { path, discrepancies } of isNews ? research : []) {
      if (discrepancies > (this.discrepancies.get(path) ?? 0)) {
        new import_obsidian5.Notice(`amem: ${toCheckText(discrepancies)} See the top of ${this.inVault(path)}.`, NOTICE_MS);
      }
    }
    this.discrepancies = new Map(research.map((file) => [file.path, file.discrepancies]));
  }
  inVault(path) {
    return (0, import_node_path2.relative)(import_node_fs2.realpathSync.native(this.daemon.vaultPath), path);
  }
  reloadPanes() {
    for (const { view } of this.app.workspace.getLeavesOfType(REVIEW_VIEW)) {
      if (view instanceof ReviewPane) void view.show();
    }
  }
  async review(slug) {
    const { workspace } = this.app;
    let [leaf] = workspace.getLeavesOfType(REVIEW_VIEW);
    if (!leaf) {
      leaf = workspace.getLeaf("tab");
      await leaf.setViewState({ type: REVIEW_VIEW, active: true });
    }
    await workspace.revealLeaf(leaf);
    if (slug && leaf.view instanceof ReviewPane) await leaf.view.show(slug);
  }
  makeSkill(note) {
    return this.working(`amem is drafting a skill from ${note.basename}\u2026`, async () => {
      const draft = await this.daemon.draftSkill(note.path);
      if (draft.status === "unchanged") return "That skill is installed already.";
      if (draft.status !== "draft" || !draft.slug)
        return ["amem made no skill.", draft.refusal, ...draft.reasons].join(" ");
      await this.review(draft.slug);
      return "The draft is ready for your review.";
    });
  }
  distill(folder) {
    return this.working("amem is looking for the sources in use\u2026", async () => {
      const result = await this.daemon.distill(!folder || folder.isRoot() ? "." : folder.path);
      const path = this.inVault(result.path);
      if (this.app.vault.getFileByPath(path)) await openNote(this.app, path, 1, true);
      const borderline = result.borderline.length ? ` ${result.borderline.length} borderline, in the review pane.` : "";
      const check = result.discrepancies.length ? ` ${toCheckText(result.discrepancies.length)}` : "";
      return `${path} lists ${result.used.length} of ${result.total} sources.${borderline}${check}`;
    });
  }
  async working(progress, work) {
    const notice = new import_obsidian5.Notice(progress, 0);
    try {
      await this.app.workspace.getActiveViewOfType(import_obsidian5.MarkdownView)?.save();
      new import_obsidian5.Notice(await work(), NOTICE_MS);
    } catch (error) {
      new import_obsidian5.Notice(messageOf(error), NOTICE_MS);
    } finally {
      notice.hide();
    }
  }
};
