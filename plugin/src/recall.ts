import { type App, SuggestModal } from "obsidian";
import { type Daemon, type Hit, messageOf } from "./daemon";
import { openNote } from "./open";

const PAUSE_MS = 120;
const NOTHING_FOUND = "No note matches.";

export class RecallModal extends SuggestModal<Hit> {
  private query = "";
  private hits: Hit[] = [];

  constructor(
    app: App,
    private readonly daemon: Daemon,
  ) {
    super(app);
    this.setPlaceholder("Ask your notes…");
  }

  async getSuggestions(query: string): Promise<Hit[]> {
    this.query = query;
    await sleep(PAUSE_MS);
    if (query !== this.query) return this.hits;
    let hits: Hit[] = [];
    try {
      if (query.trim()) hits = await this.daemon.search(query);
      this.emptyStateText = NOTHING_FOUND;
    } catch (error) {
      this.emptyStateText = messageOf(error);
    }
    // A slow answer to an older query must not replace a newer one.
    if (query === this.query) this.hits = hits;
    return this.hits;
  }

  renderSuggestion(hit: Hit, element: HTMLElement): void {
    element.createDiv({ text: hit.title });
    element.createDiv({ text: hit.text, cls: "amem-hit-text" });
    element.createDiv({ text: `${hit.path}:${hit.lines[0]}`, cls: "amem-hit-place" });
  }

  onChooseSuggestion(hit: Hit): void {
    void openNote(this.app, hit.path, hit.lines[0]);
  }
}
