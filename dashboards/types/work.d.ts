/** The API's answers about sessions, cases and runs. */

import type { Answer } from "#api";

export type Paged<Row> = Answer<Row, { total_rows: number }>;

export interface ListedSession {
  session_id: string;
  started_at: string | null;
  user_id: string | null;
  project: string | null;
  model: string | null;
  turns: number | null;
  tool_calls: number | null;
  failed_calls: number | null;
  total_tokens: number | null;
  /** Empty where a tool wrote all of it. */
  prompt: string | null;
  /** Only in the answer to a search. */
  matched_in?: "prompt" | "id";
  match?: string;
  match_seq?: number | null;
}

export interface Session {
  session_id: string;
  /** The whole id that the request matched, which can be a turn's or a call's. */
  found: string;
  agent: string;
  agent_version: string | null;
  user_id: string | null;
  project: string | null;
  branch: string | null;
  cwd: string | null;
  model: string | null;
  run_id: string | null;
  case_id: string | null;
  started_at: string | null;
  duration_ms: number | null;
  tool_calls: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
  are_tokens_whole: boolean;
  /** A trial's verdict. */
  passed: boolean | null;
  score: number | null;
}

export interface Step {
  seq: number;
  started_at: string | null;
  session_id: string;
  turn_id: string | null;
  call_id: string | null;
  depth: number;
  model: string | null;
  step: "prompt" | "response" | "call" | "event" | "total";
  tool: string | null;
  kind: string | null;
  target: string | null;
  status: string | null;
  error_class: string | null;
  exit_code: number | null;
  check_result: string | null;
  duration_ms: number | null;
  /** On the first step of each response. */
  input_tokens: number | null;
  output_tokens: number | null;
  marks: string[] | null;
  paths: string[] | null;
  /** Those of `paths` that were not deleted. */
  edited_paths: string[] | null;
  text: string | null;
  /** What the person typed, in a prompt that a tool has put something around. It may be empty. */
  own_words: string | null;
  result: string | null;
}

export interface Anomaly {
  kind: string;
  score: number;
  started_at: string | null;
  model: string | null;
  project: string | null;
  path: string | null;
  evidence: string;
  session_id: string;
  turn_id: string | null;
}

export interface Candidate {
  session_id: string;
  turn_id: string;
  started_at: string | null;
  project: string | null;
  model: string | null;
  task_type: string | null;
  cause: string;
  count: number;
  signals: string[];
  evidence: string;
  prompt: string | null;
  reply: string | null;
  case_id: string | null;
}

export interface Triage {
  turns: number;
  cases: number;
  causes: { cause: string; turns: number; usual_fix: string }[];
  weeks: { week: string | null; cause: string; turns: number }[];
}

type Label = "cause" | "difficulty" | "prompt" | "check" | "expected" | "rubric" | "repository" | "commit" | "setup";
export type Labels = Partial<Record<Label, string | null>>;

export interface Case extends Labels {
  id: string;
  prompt: string;
  earlier_prompts: string[];
  task_type: string | null;
  pitfalls: string[];
  split: "open" | "blind";
  source: { session_id: string | null; turn_id: string | null };
  added_at: string | null;
  needs_person: string[];
  masked?: string[];
  flags?: string[];
  assertions?: Record<"expect" | "subject" | "pattern", string>[];
  verified?: "yes" | "passes_before" | "fails_after" | "flaky" | "cannot_run";
  verified_output?: string;
  narrowed_check?: string;
}

export interface RemovedLine {
  number: number;
  line: string;
}

export interface SetTotals {
  set: string;
  cases: number;
  blind: number;
  adversarial: number;
  unlabelled: number;
}

type Tally = Record<"passed" | "failed" | "missing", number>;

export interface SetStatus extends SetTotals {
  mix: { difficulty: string; cases: number; share: number | null; target: number }[];
  verified: number;
  latest_run: { run_id: string; open: Tally; blind: Tally } | null;
}

export interface Run {
  run_id: string;
  cases: number;
  trials: number;
  passed: number;
  judged: number;
  pass_rate: number | null;
  model: string | null;
  dataset: string | null;
  started_at: string | null;
}

export interface Success {
  group: string;
  cases: number;
  trials: number;
  passed: number;
  pass_rate: number | null;
  low: number | null;
  high: number | null;
}

export interface Score extends Omit<Success, "group"> {
  pass_k: { k: number; value: number }[];
  median_duration_ms: number | null;
  p95_duration_ms: number | null;
  tokens_per_trial: number | null;
  cost_per_case_usd: number | null;
  expected_calls: number;
  tool_accuracy: number | null;
  tool_call_accuracy: number | null;
  /** Null for a read token. */
  broken_assertions: { case_id: string; trial: string | null; assertion: string; session_id: string }[] | null;
}

export type Quadrant = "wasteful_pass" | "quick_fail" | "costly_fail" | "efficient_pass";

export interface Trial {
  case_id: string | null;
  quadrant: Quadrant;
  total_tokens: number;
  median_tokens: number;
  ratio: number | null;
  against: "other_runs" | "own_run";
  is_checked: boolean | null;
  session_id: string;
}

export interface Cell {
  dataset: string | null;
  case_id: string;
  difficulty: string | null;
  run_id: string;
  trials: number;
  passed: number;
  judged: number;
  pass_rate: number | null;
  total_tokens: number | null;
  session_id: string;
}

export interface Change {
  case_id: string;
  change: "fixed" | "broken" | "unchanged";
  session_b: string | null;
}

export interface Comparison {
  a: string;
  b: string;
  cases: number;
  fixed: number;
  broken: number;
  unchanged: number;
  p_value: number | null;
  verdict: "noise" | "improved" | "regressed" | null;
}
