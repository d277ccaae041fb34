// Finds the daemon that serves this vault. Nothing about it is kept in the vault, which may be synced or published.
import { createHash } from "node:crypto";
import { readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export interface Address {
  url: string;
  token: string;
}

export function locateDaemon(vaultPath: string): Address | null {
  const vault = realpathSync.native(vaultPath);
  // `amem plugin install` leaves this pointer, since Obsidian does not see the shell's AMEM_HOME.
  const pointer = join(homedir(), ".local/state/amem/homes", createHash("sha256").update(vault).digest("hex"));
  for (const home of [read(pointer), process.env.AMEM_HOME, join(homedir(), ".amem")]) {
    const address = home ? addressIn(home, vault) : null;
    if (address) return address;
  }
  return null;
}

function addressIn(home: string, vault: string): Address | null {
  try {
    const written = JSON.parse(read(join(home, "http.json")));
    // Throws if the daemon was killed: its port may be someone else's by now, and must not get the token.
    process.kill(written.pid, 0);
    const token = read(join(home, "http.token"));
    const fits = realpathSync.native(written.vault) === vault && /^http:\/\/127\.0\.0\.1:\d+$/.test(written.url);
    return fits && token ? { url: written.url, token } : null;
  } catch {
    return null;
  }
}

function read(file: string): string {
  try {
    return readFileSync(file, "utf8").trim();
  } catch {
    return "";
  }
}
