// The review page in a pane. The page asks by message for what only Obsidian can do.
import { ItemView, type WorkspaceLeaf } from "obsidian";
import { type Daemon, messageOf } from "./daemon";
import { openNote } from "./open";

export const REVIEW_VIEW = "amem-review";
export const ICON = "sprout";

export class ReviewPane extends ItemView {
  private frame: HTMLIFrameElement | null = null;
  private slug = "";

  constructor(
    leaf: WorkspaceLeaf,
    private readonly daemon: Daemon,
  ) {
    super(leaf);
  }

  getViewType(): string {
    return REVIEW_VIEW;
  }

  getDisplayText(): string {
    return "amem review";
  }

  override getIcon(): string {
    return ICON;
  }

  override async onOpen(): Promise<void> {
    this.contentEl.addClass("amem-pane");
    this.registerDomEvent(this.contentEl.win, "message", (event) => this.onMessage(event));
    this.registerEvent(
      this.app.workspace.on("css-change", () => this.frame?.contentWindow?.postMessage({ theme: theme() }, "*")),
    );
    await this.show();
  }

  async show(slug = this.slug): Promise<void> {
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

  private onMessage({ source, data }: MessageEvent): void {
    if (!this.frame || source !== this.frame.contentWindow) return;
    if (data.signedOut) void this.show();
    else if (typeof data.open === "string") void openNote(this.app, data.open, Number(data.line) || 1, true);
  }
}

function theme(): string {
  return document.body.hasClass("theme-dark") ? "dark" : "light";
}
