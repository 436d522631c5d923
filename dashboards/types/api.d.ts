/** The JSON API's answers, as far as the pages read them. Unknown is null, and rates are fractions. */

export interface Answer<Row, Summary = unknown> {
  rows: Row[];
  summary: Summary;
  warnings: string[];
}

export interface Store {
  /** Null unless the token allows everything. */
  place: string | null;
  is_demo: boolean;
  /** Null for a token that is limited to projects. */
  bytes: number | null;
  sessions: number;
  turns: number;
  model_calls: number;
  tool_calls: number;
  /** These four are null for such a token too. `other_files` are those of the skipped that are no log. */
  files: number | null;
  records: number | null;
  skipped: number | null;
  other_files: number | null;
  failed_calls: number | null;
  unclassified_failures: number | null;
  unclassified_failure_share: number | null;
  unclassified_calls: number;
  first_at: string | null;
  last_at: string | null;
  baseline: string | null;
  timezone: string;
}

export interface Metric {
  name: string;
  title: string;
  definition: string;
  unit: string;
  worse: "higher" | "lower" | null;
  across_agents: boolean;
  is_headline: boolean;
  counts: string;
  limits: string | null;
  groupings: string[];
  /** In the answer for a cost by model, which is of whole turns or sessions and not the model's own spend. */
  is_by_leading_model?: true;
}

export type Grouping =
  | ("week" | "day" | "model" | "agent" | "agent_version" | "effort" | "project" | "user" | "team" | "task_type")
  | ("month" | "branch" | "pull_request" | "run" | "session" | "turn" | "tool" | "kind" | "error_class");

export type Groups = Partial<Record<Grouping, string | null>>;

/** A metric for one group. Only the groupings that were asked for are present. */
export interface Estimate extends Partial<Record<Grouping, string | null>> {
  value: number | null;
  numerator: number | null;
  denominator: number | null;
  low: number | null;
  high: number | null;
  sessions: number;
  left_out: number | null;
  median?: number | null;
  p95?: number | null;
}

/** A group that has any work. */
export interface Activity extends Partial<Record<Grouping, string | null>> {
  sessions: number;
  /** All of it is prompts that no model answered. */
  is_unanswered?: boolean;
}

export interface Ratio {
  model: string;
  measure: string;
  /** Added by the page, to a ratio that was asked for within one task type. */
  task_type?: string;
  ratio: number | null;
  low: number | null;
  high: number | null;
  paired_by: string | null;
  sessions: number | null;
  note: string | null;
  /** Such as `typical turn` or `mean task`. */
  ratio_of: string;
}

export type Waste = "cache_rebuild_usd" | "invalid_call_usd" | "pushback_usd" | "unkept_usd";

/** A row of `spend`, or its totals. */
export interface Spend extends Partial<Record<Grouping, string | null>>, Record<Waste, number | null> {
  usd: number | null;
  estimated_usd: number | null;
  waste_usd: number | null;
  /** Of its own `usd`. */
  waste_share: number | null;
  /** Of the total, which has none. */
  share: number | null;
  responses: number;
  unpriced_responses: number;
  absent_subagents: number;
}

export interface Wasted {
  kind: Waste;
  usd: number | null;
  share: number | null;
  known_share: number | null;
}

export interface SpendTotals extends Spend {
  wastes: Wasted[];
}

export interface Source {
  format: string | null;
  agent: string | null;
  agent_version: string | null;
  files: number;
  records: number;
  skipped: number;
  sessions: number;
  tool_calls: number;
  failed_calls: number | null;
  unclassified_failures: number | null;
  unclassified_calls: number;
  cannot_support: string[];
}

export interface Edge {
  model: string | null;
  kind: string;
  status: string;
  error_class: string | null;
  check_result: string | null;
  next_kind: string;
  count: number;
  share: number;
}

export interface RecoveryPath {
  model: string | null;
  tool: string;
  error_class: string | null;
  path: string;
  count: number;
  judged: number;
  success_rate: number | null;
  low: number | null;
  high: number | null;
  tokens: number | null;
}

export interface Proposal {
  tool: string;
  sentence: string;
  success_rate: number;
  usual_rate: number;
  sessions: number;
}

export interface NetworkSummary {
  paths: RecoveryPath[];
  proposals: Proposal[];
}

export interface ContextPart {
  origin: string;
  name: string | null;
  tokens: number;
  share: number | null;
  is_estimate: boolean;
}

export interface UnusedServer {
  server: string;
  sessions: number;
  unused_sessions: number;
  estimated_size_tokens: number | null;
  estimated_saving_tokens: number | null;
}

export interface ContextSummary {
  sessions: number;
  input_tokens: number | null;
  origins: { origin: string; tokens: number; share: number | null }[];
  unused_servers: UnusedServer[];
}

export type Verdict = "regressed" | "mix_shift" | "improved" | "inconclusive" | "steady" | "too_little_data";

/** A row of `compare` or `regressions`. Changes are fractions: 0.5 is a rise by half. */
export interface Figures {
  metric: string;
  title: string;
  unit: string;
  kind: string | null;
  verdict: Verdict;
  /** A decision's measures have none. */
  sentence?: string;
  before: number | null;
  after: number | null;
  /** For a size. Its change is of these, and not of `before` and `after`, which are means. */
  typical_before: number | null;
  typical_after: number | null;
  change: number | null;
  low: number | null;
  high: number | null;
  mix: number | null;
  /** Why the two figures do not show a clear change. */
  caveat: string | null;
  sessions_before: number;
  sessions: number;
  /** In a decision, what a clear difference may be due to instead of the model. */
  withheld_for?: string | null;
  /** In a finding, the tested week and those that were pooled with it. */
  weeks?: string[];
}

export interface Decision {
  from: string;
  to: string;
  verdict: "switch" | "stay" | "trade_off" | "no_difference" | "inconclusive" | "withheld";
  sentence: string;
  measures: Figures[];
  also_changed: { sentence: string }[];
  gaps: string[];
}

export interface Slices {
  matched_on: string[];
  /** Only for two models. */
  decision: Decision | null;
}

export interface Cause {
  dimension: string;
  value: string;
  share: number;
}

export interface Finding extends Figures {
  id: string;
  model: string;
  against: string | null;
  weeks: string[];
  baseline_weeks: string[];
  window_needed: number | null;
  incident: string | null;
  since: string | null;
  began: string | null;
  weekly_tokens: number | null;
  weekly_usd: number | null;
  causes: Cause[];
  changed: { dimension: string; values: string[]; blame: "blamed" | "not_shown" | "inseparable" }[];
  moved_together: boolean | null;
  models_moved: string[];
  examples: string[];
  note: string | null;
}

export interface Scan extends Record<Verdict, number> {
  week: string;
  window: number;
  where: string[];
  change_that_matters: number;
  incidents: number;
  /** The findings and broken limits that have no note. */
  unacknowledged: number;
  limits: { id: string; metric: string; sentence: string; is_broken: boolean; note: string | null }[];
  /** What the report says changed. The first is its verdict. */
  lines: Line[];
  /** What the report says cannot be told yet. */
  unsettled: string | null;
}

/** A line of the report, with the id of the finding, the limit or the advice that it tells of. */
export interface Line {
  text: string;
  id: string | null;
}

/** A row of `alerts list`. A broken limit is an incident of its own. */
export interface Alert {
  id: string;
  incident: string;
  state: "open" | "acknowledged" | "accepted";
  metric: string;
  model: string;
  week: string;
  note: string | null;
  sentence: string;
  where: string[];
}
