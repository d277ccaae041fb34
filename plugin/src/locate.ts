// Finds the daemon that serves this vault. Nothing about it is kept in the vault, which may be synced or published.
import { createHash, createHmac, randomUUID } from "node:crypto";
import { readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { requestUrl } from "obsidian";

// Whatever holds the port may never answer.
const PATIENCE_MS = 20_000;

export interface Address {
  url: string;
  token: string;
}

export async function locateDaemon(vault: string): Promise<Address | null> {
  // `amem plugin install` leaves this pointer, since Obsidian does not see the shell's AMEM_HOME.
  const pointer = join(homedir(), ".local/state/amem/homes", createHash("sha256").update(vault).digest("hex"));
  for (const home of new Set([read(pointer), process.env.AMEM_HOME, join(homedir(), ".amem")])) {
    const address = home ? addressIn(home, vault) : null;
    if (address && (await knowsToken(address).catch(() => false))) return address;
  }
  return null;
}

function addressIn(home: string, vault: string): Address | null {
  try {
    const written = JSON.parse(read(join(home, "http.json"))) as { url: string; vault: string };
    const token = read(join(home, "http.token"));
    const fits = realpathSync.native(written.vault) === vault && /^http:\/\/127\.0\.0\.1:\d+$/.test(written.url);
    return fits && token ? { url: written.url, token } : null;
  } catch {
    return null;
  }
}

/** A killed daemon's port may be someone else's by now. The proof covers the URL, so it cannot be passed on. */
async function knowsToken({ url, token }: Address): Promise<boolean> {
  const nonce = randomUUID();
  const response = await Promise.race([requestUrl(`${url}/v1/challenge?nonce=${nonce}`), sleep(PATIENCE_MS)]);
  const answer = response?.json as { proof?: string } | undefined;
  return answer?.proof === createHmac("sha256", token).update(`${url} ${nonce}`).digest("hex");
}

function read(file: string): string {
  try {
    return readFileSync(file, "utf8").trim();
  } catch {
    return "";
  }
}
