/** A team whose edits began to fail two weeks ago, and a second project that is too small to judge and has a new agent version. */

const DAY_MS = 86_400_000;
const FIRST_MONDAY = Date.UTC(2025, 2, 3, 9);
const WEEKS = 6;
const EDITS = 7;
const MISSING = { status: "failed", error: "bash: pnpm: command not found" };
const DONE = { status: "ok", output: "Done." };

export const LAST_WEEK = "2025-W15";
export const MISMATCH = "String to replace not found in file.";
export const CORRECTION = "No, that is wrong. Revert it.";

/** Its first call always fails, for a reason that no finding is about. @param {string} project @param {number} week @param {number} index */
function session(project, week, index) {
  /** @type {object[]} */
  const events = [];
  const start = FIRST_MONDAY + (7 * week + (index % 5)) * DAY_MS;
  /** @param {string} kind @param {object} fields */
  const emit = (kind, fields) =>
    events.push({ session_id: `${project}-${week}-${index}`, timestamp: start + events.length * 1000, kind, ...fields });
  const respond = () => emit("model_call", { input_tokens: 10_000, output_tokens: 1000 });
  const isBad = project === "shop" && week >= WEEKS - 2;
  const version = project === "wiki" && week === WEEKS - 1 ? "2.0" : "1.0";
  emit("session", { agent: "shopbot", agent_version: version, model: "claude-sonnet-4-5", user_id: project, project, cwd: `/${project}` });
  emit("prompt", { text: `Fix the rounding of order ${index}` });
  respond();
  emit("tool_call", { tool: "bash", arguments: { command: "pnpm install" }, ...MISSING });
  for (let at = 0; at < EDITS; at++) {
    const fails = at > 0 && at <= (isBad ? 5 : 0) + (index % 2);
    const result = fails ? { status: "failed", error: MISMATCH, error_class: "edit_mismatch" } : DONE;
    respond();
    emit("tool_call", { tool: "edit_file", arguments: { path: `src/part${at}.py`, old: "net", new: "cents" }, ...result });
  }
  emit("prompt", { text: isBad || index === 0 ? CORRECTION : "Thanks. Now fix the rounding of refunds." });
  respond();
  return events;
}

const sessions = Object.entries({ shop: 12, wiki: 1 }).flatMap(([project, each]) =>
  Array.from({ length: WEEKS * each }, (_, index) => session(project, Math.floor(index / each), index % each)),
);

// A window of many weeks is offered only if there is work before it.
sessions.push(session("wiki", -WEEKS * 3, 0));

export const LOG = sessions.flatMap((events) => events.map((event) => `${JSON.stringify(event)}\n`)).join("");
