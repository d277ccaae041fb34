import { type App, Notice } from "obsidian";

/** Not by link text, which would create a note that has gone and misreads `#` in a name. */
export async function openNote(app: App, path: string, line = 1, newTab = false): Promise<void> {
  const file = app.vault.getFileByPath(path);
  if (file) await app.workspace.getLeaf(newTab).openFile(file, { eState: { line: line - 1 } });
  else new Notice(`${path} is not in this vault.`);
}
