/** The API's answers under `/advice`. */

interface About {
  id: string;
  kind: string;
  project: string | null;
  title: string | null;
}

export interface Advice extends About {
  proposal: string;
  count: number;
  sessions: number;
  people: number | null;
  weekly_usd: number | null;
  weekly_wait_minutes: number | null;
  target: "instructions" | "allow_list" | "team";
  /** The server reads no repository, so nothing is `broken`. */
  status: "new" | "adopted";
  /** The other projects with this habit, whose rows were left out. */
  also_in?: string[];
  examples: Example[];
}

export interface Example {
  /** A call's or a turn's. */
  id: string;
  session_id: string;
  turn_id: string | null;
  started_at: string | null;
  text: string;
  worked: string | null;
}

export interface Decided extends About {
  change: string | null;
  note: string | null;
  decided_at: string | null;
}

/** The sessions that could have had a pattern, on one side of its adoption. */
export interface Side {
  sessions: number;
  with_pattern: number;
  rate: number | null;
  low: number | null;
  high: number | null;
}

export interface Adopted extends Decided {
  verdict: "gone" | "reduced" | "continues" | "too_little_data";
  before: Side;
  after: Side;
  sessions_needed: number | null;
}

export interface Decisions {
  total_rows: number;
  /** Those that only `all` lists. */
  crowded_out: number;
  /** The rows, as the block to paste. */
  markdown: string;
  adopted: Adopted[];
  dismissed: Decided[];
}

export interface PromptPart {
  part: string;
  measure: string;
  with: number | null;
  without: number | null;
  sessions_with: number;
  sessions_without: number;
  ratio: number | null;
  low: number | null;
  high: number | null;
}

export interface GoodTurn {
  task_type: string | null;
  turn_id: string;
  session_id: string;
  project: string | null;
  is_kept: boolean | null;
  files: string[] | null;
  checks: string[] | null;
  prompt: string;
}

/** Sends a decision about a piece of advice. */
export type Decide = (action: "adopt" | "dismiss" | "reopen", body: object) => Promise<void>;
