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
var import_obsidian9 = require("obsidian");

// src/actions.ts
var import_obsidian5 = require("obsidian");

// src/daemon.ts
var import_obsidian3 = require("obsidian");

// src/locate.ts
var import_node_crypto = require("node:crypto");
var import_node_fs = require("node:fs");
var import_node_os = require("node:os");
var import_node_path = require("node:path");
var import_obsidian = require("obsidian");
var PATIENCE_MS = 2e4;
async function locateDaemon(vault) {
  const pointer = (0, import_node_path.join)((0, import_node_os.homedir)(), ".local/state/amem/homes", (0, import_node_crypto.createHash)("sha256").update(vault).digest("hex"));
  for (const home of /* @__PURE__ */ new Set([read(pointer), process.env.AMEM_HOME, (0, import_node_path.join)((0, import_node_os.homedir)(), ".amem")])) {
    const address = home ? addressIn(home, vault) : null;
    if (address && await knowsToken(address).catch(() => false)) return address;
  }
  return null;
}
function addressIn(home, vault) {
  try {
    const written = JSON.parse(read((0, import_node_path.join)(home, "http.json")));
    const token = read((0, import_node_path.join)(home, "http.token"));
    const fits = import_node_fs.realpathSync.native(written.vault) === vault && /^http:\/\/127\.0\.0\.1:\d+$/.test(written.url);
    return fits && token ? { url: written.url, token } : null;
  } catch {
    return null;
  }
}
async function knowsToken({ url, token }) {
  const nonce = (0, import_node_crypto.randomUUID)();
  const response = await Promise.race([(0, import_obsidian.requestUrl)(`${url}/v1/challenge?nonce=${nonce}`), sleep(PATIENCE_MS)]);
  const answer = response?.json;
  return answer?.proof === (0, import_node_crypto.createHmac)("sha256", token).update(`${url} ${nonce}`).digest("hex");
}
function read(file) {
  try {
    return (0, import_node_fs.readFileSync)(file, "utf8").trim();
  } catch {
    return "";
  }
}

// src/paths.ts
var import_node_fs2 = require("node:fs");
var import_node_path2 = require("node:path");
var import_obsidian2 = require("obsidian");
function vaultFolder(app) {
  return import_node_fs2.realpathSync.native(app.vault.adapter.getBasePath());
}
function obsidianPath(app, amemPath) {
  return (0, import_obsidian2.normalizePath)((0, import_node_path2.isAbsolute)(amemPath) ? (0, import_node_path2.relative)(vaultFolder(app), amemPath) : amemPath);
}
function diskPath(app, path) {
  let found = ".";
  for (const part of path.split("/").filter(Boolean)) {
    const names = namesIn((0, import_node_path2.join)(vaultFolder(app), found));
    const spelling = names.includes(part) ? part : names.find((name) => (0, import_obsidian2.normalizePath)(name) === part);
    found = (0, import_node_path2.join)(found, spelling ?? part);
  }
  return found;
}
function namesIn(folder) {
  try {
    return (0, import_node_fs2.readdirSync)(folder);
  } catch {
    return [];
  }
}
async function openNote(app, amemPath, line = 1, newTab = false) {
  const path = obsidianPath(app, amemPath);
  const file = app.vault.getFileByPath(path);
  if (!file) {
    new import_obsidian2.Notice(`${path} is not in this vault.`);
    return;
  }
  const { workspace } = app;
  const showing = workspace.getLeavesOfType("markdown").find((leaf2) => leaf2.getViewState().state?.file === path);
  const leaf = showing ?? workspace.getLeaf(newTab);
  await leaf.openFile(file, { active: true, eState: { line: line - 1 } });
  await workspace.revealLeaf(leaf);
}

// src/daemon.ts
var WAIT_SECONDS = 50;
var NotRunning = class extends Error {
  constructor() {
    super("amem is not running for this vault. Start it in a terminal with: amem run");
  }
};
var NotFound = class extends Error {
};
var Daemon = class {
  constructor(app) {
    this.app = app;
  }
  app;
  events(after) {
    return this.call(after === void 0 ? "/events" : `/events?after=${after}&wait=${WAIT_SECONDS}`);
  }
  status() {
    return this.call("/status");
  }
  /** Asked at each pause in typing, so it is not logged as a recall. */
  search(query) {
    return this.call(`/search?q=${encodeURIComponent(query)}&limit=20&log=false&fresh=false`);
  }
  overview(note) {
    return this.call(`/note/overview?note=${encodeURIComponent(this.pathOf(note))}&fresh=false`);
  }
  /** By asking, the user says that the job recurs. */
  draftSkill(note) {
    return this.call("/drafts", { targets: [this.pathOf(note)], recurring: true });
  }
  startProject(content, research) {
    return this.call("/projects", { draft: this.pathOf(content), research: this.pathOf(research) });
  }
  async pageUrl() {
    return (await this.call("/tickets", {})).url;
  }
  pathOf(file) {
    return diskPath(this.app, file.path);
  }
  async call(path, body) {
    const address = await locateDaemon(vaultFolder(this.app));
    if (!address) throw new NotRunning();
    const response = await (0, import_obsidian3.requestUrl)({
      url: `${address.url}/v1${path}`,
      headers: { Authorization: `Bearer ${address.token}` },
      throw: false,
      ...body && { method: "POST", contentType: "application/json", body: JSON.stringify(body) }
    }).catch(() => {
      throw new NotRunning();
    });
    if (response.status < 400) return response.json;
    const { error, advice } = response.json;
    const message = `amem: ${error} ${advice}`;
    throw response.status === 404 ? new NotFound(message) : new Error(message);
  }
};
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

// src/pane.ts
var import_obsidian4 = require("obsidian");
var REVIEW_VIEW = "amem-review";
var ICON = "sprout";
async function openReview(app, place) {
  const { workspace } = app;
  let [leaf] = workspace.getLeavesOfType(REVIEW_VIEW);
  if (!leaf) {
    leaf = workspace.getLeaf("tab");
    await leaf.setViewState({ type: REVIEW_VIEW, active: true });
  }
  await workspace.revealLeaf(leaf);
  if (place && leaf.view instanceof ReviewPane) await leaf.view.show(place);
}
var ReviewPane = class extends import_obsidian4.ItemView {
  constructor(leaf, daemon) {
    super(leaf);
    this.daemon = daemon;
  }
  daemon;
  frame = null;
  place;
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
    this.registerEvent(this.app.workspace.on("css-change", () => this.sendTheme()));
    this.registerDomEvent(this.contentEl.win, "message", this.onMessage);
    this.register(
      this.contentEl.onWindowMigrated((win) => {
        this.registerDomEvent(win, "message", this.onMessage);
        void this.show();
      })
    );
    await this.show();
  }
  /** Without a place, the page stays where it was. */
  async show(place = this.place) {
    this.place = place;
    try {
      const url = await this.daemon.pageUrl();
      const shown = this.place;
      const src = `${url}&${new URLSearchParams({ theme: theme(), ...shown }).toString()}`;
      this.contentEl.empty();
      const attr = { src, title: "amem review", sandbox: "allow-scripts allow-same-origin" };
      this.frame = this.contentEl.createEl("iframe", { attr });
      this.frame.addEventListener("load", () => {
        if (this.place === shown) this.place = void 0;
        this.sendTheme();
      });
    } catch (error) {
      this.contentEl.empty();
      this.frame = null;
      this.contentEl.createEl("p", { text: messageOf(error), cls: "amem-pane-message" });
    }
  }
  sendTheme() {
    this.frame?.contentWindow?.postMessage({ theme: theme() }, "*");
  }
  // One function, so that a window which the pane returns to does not get a second listener.
  onMessage = (event) => {
    const { source, data } = event;
    if (!source || source !== this.frame?.contentWindow) return;
    if (data.signedOut) void this.show();
    else if (typeof data.open === "string") void openNote(this.app, data.open, Number(data.line) || 1, true);
  };
};
function theme() {
  return document.body.hasClass("theme-dark") ? "dark" : "light";
}

// src/actions.ts
var NOTICE_MS = 1e4;
function makeSkill(app, daemon, note) {
  return working(app, `amem is drafting a skill from ${note.basename}\u2026`, async () => {
    const draft = await daemon.draftSkill(note);
    if (draft.status === "unchanged") return "That skill is installed already.";
    if (draft.status !== "draft" || !draft.slug) return ["amem made no skill.", draft.refusal, ...draft.reasons].join(" ");
    await openReview(app, { section: "suggestions", item: draft.slug });
    return "The draft is ready for your review.";
  });
}
function distill(app, daemon, content) {
  const start = (research) => working(app, "amem is looking for the sources in use\u2026", async () => {
    const { id, report, error } = await daemon.startProject(content, research);
    await openReview(app, { section: "writing", item: id });
    if (!report) return `amem: ${error}`;
    const path = obsidianPath(app, report.path);
    return `${path} lists ${report.used.length} of ${report.total} sources, and will follow your saves.`;
  });
  new ResearchPicker(app, content, start).open();
}
async function working(app, progress, work) {
  const notice = new import_obsidian5.Notice(progress, 0);
  try {
    await app.workspace.getActiveViewOfType(import_obsidian5.MarkdownView)?.save();
    new import_obsidian5.Notice(await work(), NOTICE_MS);
  } catch (error) {
    new import_obsidian5.Notice(messageOf(error), NOTICE_MS);
  } finally {
    notice.hide();
  }
}
var ResearchPicker = class extends import_obsidian5.FuzzySuggestModal {
  constructor(app, content, onChoice) {
    super(app);
    this.content = content;
    this.onChoice = onChoice;
    this.setPlaceholder(`Which folder holds the research for ${content.name || "this vault"}?`);
  }
  content;
  onChoice;
  /** Those inside the piece's own folder come first. */
  getItems() {
    const folders = this.app.vault.getAllFolders(true).filter(({ path }) => path !== this.content.path);
    const isInside = ({ path }) => Number(path.startsWith(`${this.content.path}/`));
    return folders.sort((one, other) => isInside(other) - isInside(one) || one.path.localeCompare(other.path));
  }
  getItemText(folder) {
    return folder.isRoot() ? "The whole vault" : folder.path;
  }
  onChooseItem(folder) {
    void this.onChoice(folder);
  }
};

// src/news.ts
var import_obsidian7 = require("obsidian");

// src/side.ts
var import_obsidian6 = require("obsidian");

// src/overview.ts
var STATES = {
  installed: "Installed",
  update_waiting: "Installed, and an update waits",
  refused: "Suggested, and its approval was refused"
};
function drawOverview(app, parent, overview) {
  const { path, project, jobs, similar, linked } = overview;
  if (project) return drawProject(app, parent, project, path);
  const drawNote = (row, note) => {
    link(row, note.title, () => openNote(app, note.path)).title = note.path;
  };
  list(parent, "Skill", jobs, (row, job) => drawJob(app, row, job));
  list(parent, "Related notes", similar, drawNote, "No other note is close to this one.");
  list(parent, "Linked notes", linked, drawNote);
}
function drawJob(app, row, { slug, title, state }) {
  link(row, title, () => openReview(app, { section: state === "installed" ? "installed" : "suggestions", item: slug }));
  row.createDiv({ text: STATES[state] ?? "Suggested", cls: "amem-muted" });
}
function drawProject(app, parent, project, draftPath) {
  const linkTo = (row, text, place) => place ? link(row, text, () => openNote(app, place.path, place.line, true)) : row.createSpan({ text });
  const lineIn = ({ path, line }) => `${path === draftPath ? "Draft" : path.split("/").pop()}, line ${line}`;
  const drawProblem = (row, { summary: summary2, quoted, wording, title, draft, source }) => {
    row.addClass("amem-problem");
    linkTo(row.createDiv(), summary2, draft);
    row.createDiv({ text: `${draft ? lineIn(draft) : "Draft"}: \u201C${quoted}\u201D`, cls: "amem-muted" });
    const theirs = row.createDiv({ text: wording ? "In " : "Credited to ", cls: "amem-muted" });
    linkTo(theirs, title, source);
    if (wording) theirs.createSpan({ text: `: \u201C${wording}\u201D` });
  };
  const drawSource = (row, { title, draft, source }) => {
    linkTo(row.createDiv(), title, source);
    if (draft) linkTo(row.createDiv({ cls: "amem-aside" }), lineIn(draft), draft);
  };
  if (project.error) {
    parent.createEl("p", { text: project.error, cls: "amem-problem" });
  } else {
    list(parent, "Problems", project.problems, drawProblem, "None found in its quotations and figures.");
    list(parent, "Sources", project.used, drawSource, "amem found no use of the research.");
    list(parent, "Borderline", project.borderline, drawSource);
  }
  const review = () => openReview(app, { section: "writing", item: project.id });
  parent.createEl("button", { text: "Review the sources" }).addEventListener("click", () => void review());
}
function list(parent, title, items, draw, ifEmpty = "") {
  if (!items.length && !ifEmpty) return;
  const section = parent.createEl("section");
  section.createEl("h6", { text: title });
  if (!items.length) section.createEl("p", { text: ifEmpty, cls: "amem-muted" });
  const rows = section.createEl("ul");
  for (const item of items) draw(rows.createEl("li"), item);
}
function link(parent, text, action) {
  const element = parent.createEl("a", { text, href: "#" });
  element.addEventListener("click", (event) => {
    event.preventDefault();
    void action();
  });
  return element;
}

// src/side.ts
var SIDE_VIEW = "amem-side";
var POLL_MS = 2e3;
async function openSideView(app) {
  await app.workspace.ensureSideLeaf(SIDE_VIEW, "right");
}
var SideView = class extends import_obsidian6.ItemView {
  constructor(leaf, daemon) {
    super(leaf);
    this.daemon = daemon;
  }
  daemon;
  asked = 0;
  drawn = "";
  getViewType() {
    return SIDE_VIEW;
  }
  getDisplayText() {
    return "Sources and related notes";
  }
  getIcon() {
    return ICON;
  }
  async onOpen() {
    this.contentEl.addClass("amem-side");
    this.registerEvent(this.app.workspace.on("file-open", () => this.refresh()));
    void this.refresh();
  }
  async onClose() {
    this.asked++;
  }
  /** A later call, or closing the view, ends an earlier one. */
  async refresh() {
    const turn = ++this.asked;
    while (turn === this.asked) {
      const answer = await this.ask();
      if (turn !== this.asked) return;
      this.draw(answer);
      if (typeof answer === "string" || !(answer.project || answer.stale)) return;
      await sleep(POLL_MS);
    }
  }
  async ask() {
    const note = this.app.workspace.getActiveFile();
    if (note?.extension !== "md") return "Open a note to see its sources or related notes.";
    try {
      return await this.daemon.overview(note);
    } catch (error) {
      if (!(error instanceof NotFound)) return messageOf(error);
      return "amem has not read this note. It may be new, private, excluded or written by amem.";
    }
  }
  draw(answer) {
    const content = JSON.stringify(typeof answer === "string" ? answer : { ...answer, stale: false });
    if (content === this.drawn) return;
    this.drawn = content;
    this.contentEl.empty();
    if (typeof answer === "string") this.contentEl.createEl("p", { text: answer, cls: "amem-muted" });
    else drawOverview(this.app, this.contentEl, answer);
  }
};

// src/news.ts
var RETRY_MS = 3e3;
var TYPING_PAUSE_MS = 2500;
var News = class {
  constructor(app, daemon, statusItem) {
    this.app = app;
    this.daemon = daemon;
    this.statusItem = statusItem;
  }
  app;
  daemon;
  statusItem;
  stopped = false;
  discrepancies = /* @__PURE__ */ new Map();
  refreshAfterTyping = (0, import_obsidian7.debounce)(() => this.refreshSideViews(), TYPING_PAUSE_MS, true);
  stop() {
    this.stopped = true;
  }
  /** `requestUrl` cannot stream, so this asks for events with a long wait, again and again. */
  async follow() {
    let last;
    let running;
    while (!this.stopped) {
      try {
        const news = await this.daemon.events(running ? last : void 0);
        if (this.stopped) return;
        last = news.last;
        this.announceDrafts(news.events);
        if (!running || news.events.length) {
          if (running && news.events.every(({ kind }) => kind === "indexed")) this.refreshAfterTyping();
          else this.refreshSideViews();
          const status = await this.daemon.status();
          this.showStatus(summary(status), "Open the review pane");
          this.announceDiscrepancies(status.research, Boolean(running));
        }
        if (running === false) this.reloadPanes();
        running = true;
      } catch (error) {
        if (this.stopped) return;
        this.showStatus(error instanceof NotRunning ? "amem: not running" : "amem: trouble", messageOf(error));
        if (running) {
          this.reloadPanes();
          this.refreshSideViews();
        }
        running = false;
        await sleep(RETRY_MS);
      }
    }
  }
  showStatus(text, tooltip) {
    this.statusItem.setText(text);
    (0, import_obsidian7.setTooltip)(this.statusItem, tooltip, { placement: "top" });
  }
  announceDrafts(events) {
    const drafts = events.filter(({ kind }) => kind === "suggestion" || kind === "update_waiting");
    const [first] = drafts;
    if (!first) return;
    const name = first.data.title ?? first.data.slug;
    let text = first.kind === "suggestion" ? `amem suggests a skill: ${name}.` : `amem has an update for ${name}.`;
    if (drafts.length > 1) text = `amem has ${drafts.length} new drafts.`;
    const notice = new import_obsidian7.Notice(
      createFragment((fragment) => {
        const link2 = fragment.createSpan({ text: `${text} ` }).createEl("a", { text: "Review" });
        link2.addEventListener("click", () => {
          notice.hide();
          void openReview(this.app, { section: "suggestions", item: first.data.slug ?? "" });
        });
      }),
      NOTICE_MS
    );
  }
  /** Only when a draft has more than before, so that a known one does not nag at each save. */
  announceDiscrepancies(research, isNews) {
    for (const { path, discrepancies: count } of isNews ? research : []) {
      if (count <= (this.discrepancies.get(path) ?? 0)) continue;
      const places = count === 1 ? "1 place in the draft differs from its source" : `${count} places in the draft differ from their sources`;
      new import_obsidian7.Notice(`amem: ${places}. See the top of ${obsidianPath(this.app, path)}.`, NOTICE_MS);
    }
    this.discrepancies = new Map(research.map((file) => [file.path, file.discrepancies]));
  }
  reloadPanes() {
    for (const { view } of this.app.workspace.getLeavesOfType(REVIEW_VIEW)) {
      if (view instanceof ReviewPane) void view.show();
    }
  }
  refreshSideViews() {
    for (const { view } of this.app.workspace.getLeavesOfType(SIDE_VIEW)) {
      if (view instanceof SideView) void view.refresh();
    }
  }
};
function summary({ waiting, research }) {
  const toReview = waiting.drafts.length + waiting.updates.length;
  const toCheck = research.reduce((sum, file) => sum + file.discrepancies, 0);
  const counts = [toReview && `${toReview} to review`, toCheck && `${toCheck} to check`].filter(Boolean);
  return counts.length ? `amem: ${counts.join(", ")}` : "amem";
}

// src/recall.ts
var import_obsidian8 = require("obsidian");
var PAUSE_MS = 120;
var NOTHING_FOUND = "No note matches.";
var NOTHING_CLOSE = "Nothing close. These are only the nearest notes.";
var RecallModal = class extends import_obsidian8.SuggestModal {
  constructor(app, daemon) {
    super(app);
    this.daemon = daemon;
    this.setPlaceholder("Ask your notes\u2026");
    this.resultContainerEl.before(this.caveat);
  }
  daemon;
  query = "";
  hits = [];
  caveat = createDiv({ cls: "amem-caveat" });
  async getSuggestions(query) {
    this.query = query;
    await sleep(PAUSE_MS);
    if (query !== this.query) return this.hits;
    let found = { results: [], confident: false };
    try {
      if (query.trim()) found = await this.daemon.search(query);
      this.emptyStateText = NOTHING_FOUND;
    } catch (error) {
      this.emptyStateText = messageOf(error);
    }
    if (query === this.query) {
      this.hits = found.results;
      this.caveat.setText(found.results.length && !found.confident ? NOTHING_CLOSE : "");
    }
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
var MAKE_SKILL = "Make a skill from this note";
var DISTILL = "Distill this folder";
var AmemPlugin = class extends import_obsidian9.Plugin {
  onload() {
    const daemon = new Daemon(this.app);
    this.registerView(REVIEW_VIEW, (leaf) => new ReviewPane(leaf, daemon));
    this.registerView(SIDE_VIEW, (leaf) => new SideView(leaf, daemon));
    this.addCommands(daemon);
    this.addMenuItems(daemon);
    this.addStatus(daemon);
  }
  onUserEnable() {
    void openSideView(this.app);
  }
  addCommands(daemon) {
    const { app } = this;
    const onActiveNote = (action) => (checking) => {
      const note = app.workspace.getActiveFile();
      if (note?.extension !== "md") return false;
      if (!checking) action(note);
      return true;
    };
    const pieceOf = (note) => note.parent?.isRoot() === false ? note.parent : note;
    const makeSkillFrom = (note) => makeSkill(app, daemon, note);
    const distillAround = (note) => distill(app, daemon, pieceOf(note));
    this.addCommand({ id: "review", name: "Review suggestions", callback: () => openReview(app) });
    this.addCommand({ id: "side-view", name: "Show sources and related notes", callback: () => openSideView(app) });
    this.addCommand({ id: "recall", name: "Recall", callback: () => new RecallModal(app, daemon).open() });
    this.addCommand({ id: "make-skill", name: MAKE_SKILL, checkCallback: onActiveNote(makeSkillFrom) });
    this.addCommand({ id: "distill", name: DISTILL, checkCallback: onActiveNote(distillAround) });
  }
  addMenuItems(daemon) {
    const { app } = this;
    this.registerEvent(
      app.workspace.on("file-menu", (menu, file) => {
        const add = (title, action) => menu.addItem((item) => item.setTitle(title).setIcon(ICON).onClick(action));
        if (file instanceof import_obsidian9.TFolder) add(DISTILL, () => distill(app, daemon, file));
        else if (file instanceof import_obsidian9.TFile && file.extension === "md") add(MAKE_SKILL, () => makeSkill(app, daemon, file));
      })
    );
  }
  addStatus(daemon) {
    const statusItem = this.addStatusBarItem();
    statusItem.addClass("mod-clickable");
    this.registerDomEvent(statusItem, "click", () => void openReview(this.app));
    const news = new News(this.app, daemon, statusItem);
    this.register(() => news.stop());
    this.app.workspace.onLayoutReady(() => void news.follow());
  }
};
