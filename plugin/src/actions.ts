// The commands that make something: a skill's draft, or a research.md.
import { type App, FuzzySuggestModal, MarkdownView, Notice, type TAbstractFile, type TFile, type TFolder } from "obsidian";
import { type Daemon, messageOf } from "./daemon";
import { openReview } from "./pane";
import { obsidianPath } from "./paths";

export const NOTICE_MS = 10_000;

export function makeSkill(app: App, daemon: Daemon, note: TFile): Promise<void> {
  return working(app, `amem is drafting a skill from ${note.basename}…`, async () => {
    const draft = await daemon.draftSkill(note);
    if (draft.status === "unchanged") return "That skill is installed already.";
    if (draft.status !== "draft" || !draft.slug) return ["amem made no skill.", draft.refusal, ...draft.reasons].join(" ");
    await openReview(app, { section: "suggestions", item: draft.slug });
    return "The draft is ready for your review.";
  });
}

export function distill(app: App, daemon: Daemon, content: TAbstractFile): void {
  const start = (research: TFolder) =>
    working(app, "amem is looking for the sources in use…", async () => {
      const { id, report, error } = await daemon.startProject(content, research);
      await openReview(app, { section: "writing", item: id });
      if (!report) return `amem: ${error}`;
      const path = obsidianPath(app, report.path);
      return `${path} lists ${report.used.length} of ${report.total} sources, and will follow your saves.`;
    });
  new ResearchPicker(app, content, start).open();
}

async function working(app: App, progress: string, work: () => Promise<string>): Promise<void> {
  const notice = new Notice(progress, 0);
  try {
    // The editor saves two seconds after the last key; amem reads the disk.
    await app.workspace.getActiveViewOfType(MarkdownView)?.save();
    new Notice(await work(), NOTICE_MS);
  } catch (error) {
    new Notice(messageOf(error), NOTICE_MS);
  } finally {
    notice.hide();
  }
}

class ResearchPicker extends FuzzySuggestModal<TFolder> {
  constructor(
    app: App,
    private readonly content: TAbstractFile,
    private readonly onChoice: (research: TFolder) => Promise<void>,
  ) {
    super(app);
    this.setPlaceholder(`Which folder holds the research for ${content.name || "this vault"}?`);
  }

  /** Those inside the piece's own folder come first. */
  getItems(): TFolder[] {
    const folders = this.app.vault.getAllFolders(true).filter(({ path }) => path !== this.content.path);
    const isInside = ({ path }: TFolder) => Number(path.startsWith(`${this.content.path}/`));
    return folders.sort((one, other) => isInside(other) - isInside(one) || one.path.localeCompare(other.path));
  }

  getItemText(folder: TFolder): string {
    return folder.isRoot() ? "The whole vault" : folder.path;
  }

  onChooseItem(folder: TFolder): void {
    void this.onChoice(folder);
  }
}
