// The review page in a pane. The page asks by message for what only Obsidian can do.
import { type App, ItemView, type WorkspaceLeaf } from "obsidian";
import { type Daemon, messageOf } from "./daemon";
import { openNote } from "./paths";

export const REVIEW_VIEW = "amem-review";
export const ICON = "sprout";

export interface PagePlace {
  section: "suggestions" | "installed" | "writing";
  item: string;
}

export async function openReview(app: App, place?: PagePlace): Promise<void> {
  const { workspace } = app;
  let [leaf] = workspace.getLeavesOfType(REVIEW_VIEW);
  if (!leaf) {
    leaf = workspace.getLeaf("tab");
    await leaf.setViewState({ type: REVIEW_VIEW, active: true });
  }
  await workspace.revealLeaf(leaf);
  if (place && leaf.view instanceof ReviewPane) await leaf.view.show(place);
}

export class ReviewPane extends ItemView {
  private frame: HTMLIFrameElement | null = null;
  private place?: PagePlace;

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
    this.registerEvent(this.app.workspace.on("css-change", () => this.sendTheme()));
    this.registerDomEvent(this.contentEl.win, "message", this.onMessage);
    this.register(
      this.contentEl.onWindowMigrated((win) => {
        this.registerDomEvent(win, "message", this.onMessage);
        // The move reloads the frame, and its link has been used.
        void this.show();
      }),
    );
    await this.show();
  }

  /** Without a place, the page stays where it was. */
  async show(place = this.place): Promise<void> {
    this.place = place;
    try {
      const url = await this.daemon.pageUrl();
      const shown = this.place;
      const src = `${url}&${new URLSearchParams({ theme: theme(), ...shown }).toString()}`;
      this.contentEl.empty();
      const attr = { src, title: "amem review", sandbox: "allow-scripts allow-same-origin" };
      this.frame = this.contentEl.createEl("iframe", { attr });
      this.frame.addEventListener("load", () => {
        if (this.place === shown) this.place = undefined;
        // Dragging the tab loads the link again, with the theme that it had then.
        this.sendTheme();
      });
    } catch (error) {
      this.contentEl.empty();
      this.frame = null;
      this.contentEl.createEl("p", { text: messageOf(error), cls: "amem-pane-message" });
    }
  }

  private sendTheme(): void {
    this.frame?.contentWindow?.postMessage({ theme: theme() }, "*");
  }

  // One function, so that a window which the pane returns to does not get a second listener.
  private readonly onMessage = (event: MessageEvent<{ signedOut?: boolean; open?: string; line?: number }>): void => {
    const { source, data } = event;
    if (!source || source !== this.frame?.contentWindow) return;
    if (data.signedOut) void this.show();
    else if (typeof data.open === "string") void openNote(this.app, data.open, Number(data.line) || 1, true);
  };
}

function theme(): string {
  return document.body.hasClass("theme-dark") ? "dark" : "light";
}
