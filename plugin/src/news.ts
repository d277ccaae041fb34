// Follows the daemon's events, for the status bar, the notices and the open views.
import { type App, debounce, Notice, setTooltip } from "obsidian";
import { NOTICE_MS } from "./actions";
import type { DaemonEvent, DraftCheck, Status } from "./answers";
import { type Daemon, messageOf, NotRunning } from "./daemon";
import { openReview, REVIEW_VIEW, ReviewPane } from "./pane";
import { obsidianPath } from "./paths";
import { SIDE_VIEW, SideView } from "./side";

const RETRY_MS = 3000;
// Longer than the two seconds between Obsidian's saves.
const TYPING_PAUSE_MS = 2500;

export class News {
  private stopped = false;
  private discrepancies = new Map<string, number>();
  private readonly refreshAfterTyping = debounce(() => this.refreshSideViews(), TYPING_PAUSE_MS, true);

  constructor(
    private readonly app: App,
    private readonly daemon: Daemon,
    private readonly statusItem: HTMLElement,
  ) {}

  stop(): void {
    this.stopped = true;
  }

  /** `requestUrl` cannot stream, so this asks for events with a long wait, again and again. */
  async follow(): Promise<void> {
    let last: number | undefined;
    let running: boolean | undefined;
    while (!this.stopped) {
      try {
        const news = await this.daemon.events(running ? last : undefined);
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

  private showStatus(text: string, tooltip: string): void {
    this.statusItem.setText(text);
    setTooltip(this.statusItem, tooltip, { placement: "top" });
  }

  private announceDrafts(events: DaemonEvent[]): void {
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
          void openReview(this.app, { section: "suggestions", item: first.data.slug ?? "" });
        });
      }),
      NOTICE_MS,
    );
  }

  /** Only when a draft has more than before, so that a known one does not nag at each save. */
  private announceDiscrepancies(research: DraftCheck[], isNews: boolean): void {
    for (const { path, discrepancies: count } of isNews ? research : []) {
      if (count <= (this.discrepancies.get(path) ?? 0)) continue;
      const places =
        count === 1 ? "1 place in the draft differs from its source" : `${count} places in the draft differ from their sources`;
      new Notice(`amem: ${places}. See the top of ${obsidianPath(this.app, path)}.`, NOTICE_MS);
    }
    this.discrepancies = new Map(research.map((file) => [file.path, file.discrepancies]));
  }

  private reloadPanes(): void {
    for (const { view } of this.app.workspace.getLeavesOfType(REVIEW_VIEW)) {
      if (view instanceof ReviewPane) void view.show();
    }
  }

  private refreshSideViews(): void {
    for (const { view } of this.app.workspace.getLeavesOfType(SIDE_VIEW)) {
      if (view instanceof SideView) void view.refresh();
    }
  }
}

function summary({ waiting, research }: Status): string {
  const toReview = waiting.drafts.length + waiting.updates.length;
  const toCheck = research.reduce((sum, file) => sum + file.discrepancies, 0);
  const counts = [toReview && `${toReview} to review`, toCheck && `${toCheck} to check`].filter(Boolean);
  return counts.length ? `amem: ${counts.join(", ")}` : "amem";
}
