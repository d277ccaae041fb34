// The side view, which follows the active note.
import { type App, ItemView, type WorkspaceLeaf } from "obsidian";
import type { Overview } from "./answers";
import { type Daemon, messageOf, NotFound } from "./daemon";
import { drawOverview } from "./overview";
import { ICON } from "./pane";

export const SIDE_VIEW = "amem-side";
const POLL_MS = 2000;

export async function openSideView(app: App): Promise<void> {
  await app.workspace.ensureSideLeaf(SIDE_VIEW, "right");
}

export class SideView extends ItemView {
  private asked = 0;
  private drawn = "";

  constructor(
    leaf: WorkspaceLeaf,
    private readonly daemon: Daemon,
  ) {
    super(leaf);
  }

  getViewType(): string {
    return SIDE_VIEW;
  }

  getDisplayText(): string {
    return "Sources and related notes";
  }

  override getIcon(): string {
    return ICON;
  }

  override async onOpen(): Promise<void> {
    this.contentEl.addClass("amem-side");
    this.registerEvent(this.app.workspace.on("file-open", () => this.refresh()));
    void this.refresh();
  }

  override async onClose(): Promise<void> {
    this.asked++;
  }

  /** A later call, or closing the view, ends an earlier one. */
  async refresh(): Promise<void> {
    const turn = ++this.asked;
    while (turn === this.asked) {
      const answer = await this.ask();
      if (turn !== this.asked) return;
      this.draw(answer);
      // No event says that a project has broken or stopped, or that the daemon has caught up.
      if (typeof answer === "string" || !(answer.project || answer.stale)) return;
      await sleep(POLL_MS);
    }
  }

  private async ask(): Promise<Overview | string> {
    const note = this.app.workspace.getActiveFile();
    if (note?.extension !== "md") return "Open a note to see its sources or related notes.";
    try {
      return await this.daemon.overview(note);
    } catch (error) {
      if (!(error instanceof NotFound)) return messageOf(error);
      return "amem has not read this note. It may be new, private, excluded or written by amem.";
    }
  }

  private draw(answer: Overview | string): void {
    // Most saves change nothing here, and drawing again would lose the focus.
    const content = JSON.stringify(typeof answer === "string" ? answer : { ...answer, stale: false });
    if (content === this.drawn) return;
    this.drawn = content;
    this.contentEl.empty();
    if (typeof answer === "string") this.contentEl.createEl("p", { text: answer, cls: "amem-muted" });
    else drawOverview(this.app, this.contentEl, answer);
  }
}
