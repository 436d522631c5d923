/** The step that best shows a metric which counts turns, sessions or responses, and so has no call of its own to name. */

/** @import { Step } from "#work" */
/** @typedef {(steps: Step[], all: Step[]) => Step | undefined} Picker `steps` are those that the link is about. */

import { isPrompt } from "./outline.js";

/** @param {(step: Step) => unknown} test @returns {Picker} */
const first = (test) => (steps) => steps.find(test);

/** @param {(step: Step) => number | null} size @returns {Picker} */
const largest = (size) => (steps) => steps.toSorted((a, b) => (size(b) ?? 0) - (size(a) ?? 0))[0];

/** @param {Step} step */
const isCorrection = ({ marks }) => marks?.includes("pushback");
/** @param {Step} step */
const isChange = ({ paths, status }) => Boolean(paths?.length) && status !== "failed";
/** @param {Step} step */
const isStop = ({ status, kind }) => status === "denied" || kind === "interrupt";
/** @param {Step} step */
const hasFailedCheck = (step) => step.check_result === "failed";

/** A person objects in the prompt after a turn, in one typed during it, or in refusing a call. @type {Picker} */
function objection(steps, all) {
  const [later, end] = [steps.slice(1), steps.at(-1)];
  const next = end && all.slice(all.indexOf(end) + 1).find(isPrompt);
  const correction = [...later, ...(next ? [next] : [])].find(isCorrection);
  return correction ?? later.findLast((step) => isPrompt(step) || step.status === "denied") ?? next;
}

/** The first of the calls that are made most often. @type {Picker} */
function mostRepeated(steps) {
  const calls = steps.filter(({ step }) => step === "call");
  const key = (/** @type {Step} */ { tool, target, text }) => JSON.stringify([tool, target, text]);
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const call of calls) times.set(key(call), (times.get(key(call)) ?? 0) + 1);
  return largest((call) => times.get(key(call)) ?? 0)(calls, calls);
}

/** A metric that is not here opens at the start of its turn or session. @type {[string, Picker][]} */
const PICKERS = [
  ["precheck_pass_rate", (steps) => steps.slice(Math.max(0, steps.findIndex(isChange))).find(hasFailedCheck)],
  ["tool_duration_ms turn_duration_ms", largest((step) => step.duration_ms)],
  ["output_tokens_per_turn", largest((step) => step.output_tokens)],
  ["context_overload_rate", first(({ kind, status }) => kind === "read" && status === "ok")],
  ["repeated_edit_rate edit_churn_rate code_survival_rate code_retention_rate", first(isChange)],
  ["first_pass_rate change_regression_rate", first(isChange)],
  ["unverified_finish_rate", (steps) => steps.findLast(isChange)],
  ["loop_rate", mostRepeated],
  ["compaction_rate", first(({ kind }) => kind === "compaction")],
  ["pushback_rate", objection],
  ["interventions_per_session", first((step) => isStop(step) || isCorrection(step))],
];

/** @param {URLSearchParams} route @param {Step[]} steps those that fit the link @param {Step[]} all in the replay's order */
export function tellingStep(route, steps, all) {
  const [metric, tokens] = [route.get("metric") ?? "", route.get("input_tokens")];
  // A response's tokens are on the first step that it gave.
  const response = steps.find((step) => step.input_tokens?.toString() === tokens);
  const pick = PICKERS.find(([names]) => names.split(" ").includes(metric))?.[1];
  return response ?? pick?.(steps, all);
}
