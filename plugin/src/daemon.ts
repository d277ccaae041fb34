// The calls that the plugin makes. The daemon describes them at /v1/openapi.json.
import { requestUrl } from "obsidian";
import { locateDaemon } from "./locate";

export const NOT_RUNNING = "amem is not running for this vault. Start it in a terminal with: amem run";
const WAIT_SECONDS = 50;

export interface Hit {
  path: string;
  title: string;
  lines: [number, number];
  text: string;
}

export interface DaemonEvent {
  kind: string;
  data: { slug?: string; title?: string };
}

interface Compiled {
  status: string;
  slug: string | null;
  reasons: string[];
  refusal: string | null;
}

interface Distilled {
  path: string;
  total: number;
  used: unknown[];
  borderline: unknown[];
  discrepancies: unknown[];
}

export interface DraftCheck {
  path: string;
  discrepancies: number;
}

export class NotRunning extends Error {
  constructor() {
    super(NOT_RUNNING);
  }
}

export class Daemon {
  constructor(readonly vaultPath: string) {}

  events(after?: number): Promise<{ events: DaemonEvent[]; last: number }> {
    return this.call(after === undefined ? "/events" : `/events?after=${after}&wait=${WAIT_SECONDS}`);
  }

  async status(): Promise<{ waiting: number; research: DraftCheck[] }> {
    type Status = { waiting: { drafts: string[]; updates: string[] }; research: DraftCheck[] };
    const { waiting, research } = await this.call<Status>("/status");
    return { waiting: waiting.drafts.length + waiting.updates.length, research };
  }

  /** Asked at each pause in typing, so it is not logged as a recall. */
  async search(query: string): Promise<Hit[]> {
    const path = `/search?q=${encodeURIComponent(query)}&limit=20&log=false&fresh=false`;
    return (await this.call<{ results: Hit[] }>(path)).results;
  }

  /** By asking, the user says that the job recurs. */
  draftSkill(note: string): Promise<Compiled> {
    return this.call("/drafts", { targets: [note], recurring: true });
  }

  distill(folder: string): Promise<Distilled> {
    return this.call("/distill", { content: [folder] });
  }

  async pageUrl(): Promise<string> {
    return (await this.call<{ url: string }>("/tickets", {})).url;
  }

  private async call<T>(path: string, body?: object): Promise<T> {
    // Looked up each time: the daemon may have restarted on another port.
    const address = locateDaemon(this.vaultPath);
    if (!address) throw new NotRunning();
    const response = await requestUrl({
      url: `${address.url}/v1${path}`,
      headers: { Authorization: `Bearer ${address.token}` },
      throw: false,
      ...(body && { method: "POST", contentType: "application/json", body: JSON.stringify(body) }),
    }).catch(() => {
      throw new NotRunning();
    });
    if (response.status >= 400) throw new Error(`amem: ${response.json.error} ${response.json.advice}`);
    return response.json;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
