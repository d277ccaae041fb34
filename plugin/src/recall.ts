import { type App, SuggestModal } from "obsidian";
import type { Hit, Recalled } from "./answers";
import { type Daemon, messageOf } from "./daemon";
import { openNote } from "./paths";

const PAUSE_MS = 120;
const NOTHING_FOUND = "No note matches.";
const NOTHING_CLOSE = "Nothing close. These are only the nearest notes.";

export class RecallModal extends SuggestModal<Hit> {
  private query = "";
  private hits: Hit[] = [];
  private readonly caveat = createDiv({ cls: "amem-caveat" });

  constructor(
    app: App,
    private readonly daemon: Daemon,
  ) {
    super(app);
    this.setPlaceholder("Ask your notes…");
    this.resultContainerEl.before(this.caveat);
  }

  async getSuggestions(query: string): Promise<Hit[]> {
    this.query = query;
    await sleep(PAUSE_MS);
    if (query !== this.query) return this.hits;
    let found: Recalled = { results: [], confident: false };
    try {
      if (query.trim()) found = await this.daemon.search(query);
      this.emptyStateText = NOTHING_FOUND;
    } catch (error) {
      this.emptyStateText = messageOf(error);
    }
    // A slow answer to an older query must not replace a newer one.
    if (query === this.query) {
      this.hits = found.results;
      this.caveat.setText(found.results.length && !found.confident ? NOTHING_CLOSE : "");
    }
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
