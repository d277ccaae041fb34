// Obsidian composes a name's accents and makes its non-breaking spaces plain. amem spells it as the disk does.
import { readdirSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { type App, type FileSystemAdapter, normalizePath, Notice } from "obsidian";

export function vaultFolder(app: App): string {
  // The manifest says desktop only, where the adapter is always this one.
  return realpathSync.native((app.vault.adapter as FileSystemAdapter).getBasePath());
}

export function obsidianPath(app: App, amemPath: string): string {
  return normalizePath(isAbsolute(amemPath) ? relative(vaultFolder(app), amemPath) : amemPath);
}

export function diskPath(app: App, path: string): string {
  let found = ".";
  for (const part of path.split("/").filter(Boolean)) {
    const names = namesIn(join(vaultFolder(app), found));
    const spelling = names.includes(part) ? part : names.find((name) => normalizePath(name) === part);
    found = join(found, spelling ?? part);
  }
  return found;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Not by link text, which would create a note that has gone and misreads `#` in a name. */
export async function openNote(app: App, amemPath: string, line = 1, newTab = false): Promise<void> {
  const path = obsidianPath(app, amemPath);
  const file = app.vault.getFileByPath(path);
  if (!file) {
    new Notice(`${path} is not in this vault.`);
    return;
  }
  const { workspace } = app;
  const showing = workspace.getLeavesOfType("markdown").find((leaf) => leaf.getViewState().state?.file === path);
  const leaf = showing ?? workspace.getLeaf(newTab);
  await leaf.openFile(file, { active: true, eState: { line: line - 1 } });
  await workspace.revealLeaf(leaf);
}
