import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { type FileSystemAdapter, MarkdownView, Notice, Plugin, setTooltip, TFile, TFolder } from "obsidian";
import { Daemon, type DaemonEvent, type DraftCheck, messageOf, NotRunning } from "./daemon";
import { openNote } from "./open";
import { ICON, REVIEW_VIEW, ReviewPane } from "./pane";
import { RecallModal } from "./recall";

const RETRY_MS = 3000;
const NOTICE_MS = 10_000;
const MAKE_SKILL = "Make a skill from this note";
const DISTILL = "Distill this folder";

const toCheckText = (count: number) =>
  count === 1 ? "1 place in the draft differs from its source." : `${count} places in the draft differ from their sources.`;

export default class AmemPlugin extends Plugin {
  private daemon!: Daemon;
  private statusItem!: HTMLElement;
  private unloaded = false;
  private discrepancies = new Map<string, number>();

  override onload(): void {
    // The manifest says desktop only, where the adapter is always this one.
    this.daemon = new Daemon((this.app.vault.adapter as FileSystemAdapter).getBasePath());
    this.registerView(REVIEW_VIEW, (leaf) => new ReviewPane(leaf, this.daemon));
    this.statusItem = this.addStatusBarItem();
    this.statusItem.addClass("mod-clickable");
    this.registerDomEvent(this.statusItem, "click", () => void this.review());
    this.addCommands();
    this.addMenuItems();
    this.app.workspace.onLayoutReady(() => void this.follow());
  }

  override onunload(): void {
    this.unloaded = true;
  }

  private addCommands(): void {
    const onActiveNote = (action: (note: TFile) => Promise<void>) => (checking: boolean) => {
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
      checkCallback: onActiveNote((note) => this.makeSkill(note)),
    });
    this.addCommand({ id: "distill", name: DISTILL, checkCallback: onActiveNote((note) => this.distill(note.parent)) });
  }

  private addMenuItems(): void {
    this.registerEvent(
      this.app.workspace.on("file-menu", (menu, file) => {
        const add = (title: string, action: () => Promise<void>) =>
          menu.addItem((item) => item.setTitle(title).setIcon(ICON).onClick(action));
        if (file instanceof TFolder) add(DISTILL, () => this.distill(file));
        else if (file instanceof TFile && file.extension === "md") add(MAKE_SKILL, () => this.makeSkill(file));
      }),
    );
  }

  /** `requestUrl` cannot stream, so this asks for events with a long wait, again and again. */
  private async follow(): Promise<void> {
    let last: number | undefined;
    let running: boolean | undefined;
    while (!this.unloaded) {
      try {
        const news = await this.daemon.events(running ? last : undefined);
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

  private showStatus(text: string, tooltip: string): void {
    this.statusItem.setText(text);
    setTooltip(this.statusItem, tooltip, { placement: "top" });
  }

  private announce(events: DaemonEvent[]): void {
    const drafts = events.filter(({ kind }) => kind === "suggestion" || kind === "update_waiting");
    const [first] = drafts;
    if (!first) return;
    const name = first.data.title ?? first.data.slug;
    let text = first.kind === "suggestion" ? `amem suggests a skill: ${name}.` : `amem has an update for ${name}.`;
    if (drafts.length > 1) text = `amem has ${drafts.length} new drafts.`;
    const notice = new Notice(
      createFragment((fragment) => {
        const link = fragment.createSpan({ text: `${text} ` }).createEl("a", { text: "Review" });
        link.addEventListener("click", () => {
          notice.hide();
          void this.review(first.data.slug);
        });
      }),
      NOTICE_MS,
    );
  }

  /** Only when a draft has more than before, so that a known one does not nag at each save. */
  private announceDiscrepancies(research: DraftCheck[], isNews: boolean): void {
    for (const { path, discrepancies } of isNews ? research : []) {
      if (discrepancies > (this.discrepancies.get(path) ?? 0)) {
        new Notice(`amem: ${toCheckText(discrepancies)} See the top of ${this.inVault(path)}.`, NOTICE_MS);
      }
    }
    this.discrepancies = new Map(research.map((file) => [file.path, file.discrepancies]));
  }

  private inVault(path: string): string {
    return relative(realpathSync.native(this.daemon.vaultPath), path);
  }

  private reloadPanes(): void {
    for (const { view } of this.app.workspace.getLeavesOfType(REVIEW_VIEW)) {
      if (view instanceof ReviewPane) void view.show();
    }
  }

  private async review(slug?: string): Promise<void> {
    const { workspace } = this.app;
    let [leaf] = workspace.getLeavesOfType(REVIEW_VIEW);
    if (!leaf) {
      leaf = workspace.getLeaf("tab");
      await leaf.setViewState({ type: REVIEW_VIEW, active: true });
    }
    await workspace.revealLeaf(leaf);
    if (slug && leaf.view instanceof ReviewPane) await leaf.view.show(slug);
  }

  private makeSkill(note: TFile): Promise<void> {
    return this.working(`amem is drafting a skill from ${note.basename}…`, async () => {
      const draft = await this.daemon.draftSkill(note.path);
      if (draft.status === "unchanged") return "That skill is installed already.";
      if (draft.status !== "draft" || !draft.slug)
        return ["amem made no skill.", draft.refusal, ...draft.reasons].join(" ");
      await this.review(draft.slug);
      return "The draft is ready for your review.";
    });
  }

  private distill(folder: TFolder | null): Promise<void> {
    return this.working("amem is looking for the sources in use…", async () => {
      const result = await this.daemon.distill(!folder || folder.isRoot() ? "." : folder.path);
      const path = this.inVault(result.path);
      // Obsidian may not have noticed a new file yet.
      if (this.app.vault.getFileByPath(path)) await openNote(this.app, path, 1, true);
      const borderline = result.borderline.length ? ` ${result.borderline.length} borderline, in the review pane.` : "";
      const check = result.discrepancies.length ? ` ${toCheckText(result.discrepancies.length)}` : "";
      return `${path} lists ${result.used.length} of ${result.total} sources.${borderline}${check}`;
    });
  }

  private async working(progress: string, work: () => Promise<string>): Promise<void> {
    const notice = new Notice(progress, 0);
    try {
      // The editor saves two seconds after the last key; amem reads the disk.
      await this.app.workspace.getActiveViewOfType(MarkdownView)?.save();
      new Notice(await work(), NOTICE_MS);
    } catch (error) {
      new Notice(messageOf(error), NOTICE_MS);
    } finally {
      notice.hide();
    }
  }
}
