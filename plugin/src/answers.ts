// The parts of the daemon's answers that the plugin reads. The daemon describes them at /v1/openapi.json.

export interface Hit {
  path: string;
  title: string;
  lines: [number, number];
  text: string;
}

export interface Recalled {
  results: Hit[];
  confident: boolean;
}

export interface DaemonEvent {
  kind: string;
  data: { slug?: string; title?: string };
}

export interface DraftCheck {
  path: string;
  discrepancies: number;
}

export interface Status {
  waiting: { drafts: string[]; updates: string[] };
  research: DraftCheck[];
}

export interface Compiled {
  status: string;
  slug: string | null;
  reasons: string[];
  refusal: string | null;
}

export interface Project {
  id: string;
  report: { path: string; total: number; used: unknown[] } | null;
  error: string | null;
}

export interface Place {
  path: string;
  line: number;
}

export interface DraftProblem {
  summary: string;
  quoted: string;
  wording: string;
  title: string;
  draft: Place | null;
  source: Place | null;
}

export interface DraftSource {
  title: string;
  draft: Place | null;
  source: Place | null;
}

export interface DraftProject {
  id: string;
  error: string | null;
  problems: DraftProblem[];
  used: DraftSource[];
  borderline: DraftSource[];
}

export interface NoteJob {
  slug: string;
  title: string;
  state: string;
}

export interface Overview {
  path: string;
  project: DraftProject | null;
  jobs: NoteJob[];
  similar: { path: string; title: string }[];
  linked: { path: string; title: string }[];
  stale: boolean;
}
