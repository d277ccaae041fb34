// What the plugin adds to Obsidian: views, commands, menu items and a place in the status bar.
import { Plugin, TFile, TFolder } from "obsidian";
import { distill, makeSkill } from "./actions";
import { Daemon } from "./daemon";
import { News } from "./news";
import { ICON, openReview, REVIEW_VIEW, ReviewPane } from "./pane";
import { RecallModal } from "./recall";
import { openSideView, SIDE_VIEW, SideView } from "./side";

const MAKE_SKILL = "Make a skill from this note";
const DISTILL = "Distill this folder";

export default class AmemPlugin extends Plugin {
  override onload(): void {
    const daemon = new Daemon(this.app);
    this.registerView(REVIEW_VIEW, (leaf) => new ReviewPane(leaf, daemon));
    this.registerView(SIDE_VIEW, (leaf) => new SideView(leaf, daemon));
    this.addCommands(daemon);
    this.addMenuItems(daemon);
    this.addStatus(daemon);
  }

  override onUserEnable(): void {
    void openSideView(this.app);
  }

  private addCommands(daemon: Daemon): void {
    const { app } = this;
    const onActiveNote = (action: (note: TFile) => unknown) => (checking: boolean) => {
      const note = app.workspace.getActiveFile();
      if (note?.extension !== "md") return false;
      if (!checking) action(note);
      return true;
    };
    // The top of a vault is no piece of writing, so a note there stands alone.
    const pieceOf = (note: TFile) => (note.parent?.isRoot() === false ? note.parent : note);
    const makeSkillFrom = (note: TFile) => makeSkill(app, daemon, note);
    const distillAround = (note: TFile) => distill(app, daemon, pieceOf(note));
    this.addCommand({ id: "review", name: "Review suggestions", callback: () => openReview(app) });
    this.addCommand({ id: "side-view", name: "Show sources and related notes", callback: () => openSideView(app) });
    this.addCommand({ id: "recall", name: "Recall", callback: () => new RecallModal(app, daemon).open() });
    this.addCommand({ id: "make-skill", name: MAKE_SKILL, checkCallback: onActiveNote(makeSkillFrom) });
    this.addCommand({ id: "distill", name: DISTILL, checkCallback: onActiveNote(distillAround) });
  }

  private addMenuItems(daemon: Daemon): void {
    const { app } = this;
    this.registerEvent(
      app.workspace.on("file-menu", (menu, file) => {
        const add = (title: string, action: () => unknown) =>
          menu.addItem((item) => item.setTitle(title).setIcon(ICON).onClick(action));
        if (file instanceof TFolder) add(DISTILL, () => distill(app, daemon, file));
        else if (file instanceof TFile && file.extension === "md") add(MAKE_SKILL, () => makeSkill(app, daemon, file));
      }),
    );
  }

  private addStatus(daemon: Daemon): void {
    const statusItem = this.addStatusBarItem();
    statusItem.addClass("mod-clickable");
    this.registerDomEvent(statusItem, "click", () => void openReview(this.app));
    const news = new News(this.app, daemon, statusItem);
    this.register(() => news.stop());
    this.app.workspace.onLayoutReady(() => void news.follow());
  }
}
