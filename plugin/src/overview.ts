// Draws what the side view shows. Whatever comes from a note is set as text.
import type { App } from "obsidian";
import type { DraftProblem, DraftProject, DraftSource, NoteJob, Overview, Place } from "./answers";
import { openReview } from "./pane";
import { openNote } from "./paths";

const STATES: Record<string, string> = {
  installed: "Installed",
  update_waiting: "Installed, and an update waits",
  refused: "Suggested, and its approval was refused",
};

export function drawOverview(app: App, parent: HTMLElement, overview: Overview): void {
  const { path, project, jobs, similar, linked } = overview;
  if (project) return drawProject(app, parent, project, path);
  const drawNote = (row: HTMLElement, note: { path: string; title: string }) => {
    link(row, note.title, () => openNote(app, note.path)).title = note.path;
  };
  list(parent, "Skill", jobs, (row, job) => drawJob(app, row, job));
  list(parent, "Related notes", similar, drawNote, "No other note is close to this one.");
  list(parent, "Linked notes", linked, drawNote);
}

function drawJob(app: App, row: HTMLElement, { slug, title, state }: NoteJob): void {
  link(row, title, () => openReview(app, { section: state === "installed" ? "installed" : "suggestions", item: slug }));
  row.createDiv({ text: STATES[state] ?? "Suggested", cls: "amem-muted" });
}

function drawProject(app: App, parent: HTMLElement, project: DraftProject, draftPath: string): void {
  // A source opens in a tab of its own, so that the draft stays open.
  const linkTo = (row: HTMLElement, text: string, place: Place | null) =>
    place ? link(row, text, () => openNote(app, place.path, place.line, true)) : row.createSpan({ text });
  const lineIn = ({ path, line }: Place) => `${path === draftPath ? "Draft" : path.split("/").pop()}, line ${line}`;

  const drawProblem = (row: HTMLElement, { summary, quoted, wording, title, draft, source }: DraftProblem) => {
    row.addClass("amem-problem");
    linkTo(row.createDiv(), summary, draft);
    row.createDiv({ text: `${draft ? lineIn(draft) : "Draft"}: “${quoted}”`, cls: "amem-muted" });
    const theirs = row.createDiv({ text: wording ? "In " : "Credited to ", cls: "amem-muted" });
    linkTo(theirs, title, source);
    if (wording) theirs.createSpan({ text: `: “${wording}”` });
  };
  const drawSource = (row: HTMLElement, { title, draft, source }: DraftSource) => {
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

/** Without `ifEmpty`, an empty list is left out. */
function list<T>(parent: HTMLElement, title: string, items: T[], draw: (row: HTMLElement, item: T) => void, ifEmpty = "") {
  if (!items.length && !ifEmpty) return;
  const section = parent.createEl("section");
  section.createEl("h6", { text: title });
  if (!items.length) section.createEl("p", { text: ifEmpty, cls: "amem-muted" });
  const rows = section.createEl("ul");
  for (const item of items) draw(rows.createEl("li"), item);
}

function link(parent: HTMLElement, text: string, action: () => Promise<void>): HTMLElement {
  // With an `href`, the keyboard reaches it.
  const element = parent.createEl("a", { text, href: "#" });
  element.addEventListener("click", (event) => {
    event.preventDefault();
    void action();
  });
  return element;
}
