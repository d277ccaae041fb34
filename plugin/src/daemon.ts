// The calls that the plugin makes.
import { type App, requestUrl, type TAbstractFile } from "obsidian";
import type { Compiled, DaemonEvent, Overview, Project, Recalled, Status } from "./answers";
import { locateDaemon } from "./locate";
import { diskPath, vaultFolder } from "./paths";

const WAIT_SECONDS = 50;

export class NotRunning extends Error {
  constructor() {
    super("amem is not running for this vault. Start it in a terminal with: amem run");
  }
}

export class NotFound extends Error {}

export class Daemon {
  constructor(private readonly app: App) {}

  events(after?: number): Promise<{ events: DaemonEvent[]; last: number }> {
    return this.call(after === undefined ? "/events" : `/events?after=${after}&wait=${WAIT_SECONDS}`);
  }

  status(): Promise<Status> {
    return this.call("/status");
  }

  /** Asked at each pause in typing, so it is not logged as a recall. */
  search(query: string): Promise<Recalled> {
    return this.call(`/search?q=${encodeURIComponent(query)}&limit=20&log=false&fresh=false`);
  }

  overview(note: TAbstractFile): Promise<Overview> {
    return this.call(`/note/overview?note=${encodeURIComponent(this.pathOf(note))}&fresh=false`);
  }

  /** By asking, the user says that the job recurs. */
  draftSkill(note: TAbstractFile): Promise<Compiled> {
    return this.call("/drafts", { targets: [this.pathOf(note)], recurring: true });
  }

  startProject(content: TAbstractFile, research: TAbstractFile): Promise<Project> {
    return this.call("/projects", { draft: this.pathOf(content), research: this.pathOf(research) });
  }

  async pageUrl(): Promise<string> {
    return (await this.call<{ url: string }>("/tickets", {})).url;
  }

  private pathOf(file: TAbstractFile): string {
    return diskPath(this.app, file.path);
  }

  private async call<T>(path: string, body?: object): Promise<T> {
    // Looked up each time: the daemon may have restarted on another port.
    const address = await locateDaemon(vaultFolder(this.app));
    if (!address) throw new NotRunning();
    const response = await requestUrl({
      url: `${address.url}/v1${path}`,
      headers: { Authorization: `Bearer ${address.token}` },
      throw: false,
      ...(body && { method: "POST", contentType: "application/json", body: JSON.stringify(body) }),
    }).catch(() => {
      throw new NotRunning();
    });
    if (response.status < 400) return response.json as T;
    const { error, advice } = response.json as { error: string; advice: string };
    const message = `amem: ${error} ${advice}`;
    throw response.status === 404 ? new NotFound(message) : new Error(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
