/** A replay's buttons narrow its list of steps, and each says how many it would leave. These count the command's steps. */

/** @typedef {Record<"step" | "kind" | "status" | "check_result", string | null>} Texts */
/** @typedef {Texts & { depth: number, marks: string[], paths: string[] | null }} Step */

const INVALID = ["malformed", "wrong_path", "redundant", "undone"];

/** @type {Record<string, (step: Step, address: URLSearchParams) => boolean>} */
const KEEPS = {
  All: () => true,
  "This file": ({ paths }, address) => (paths ?? []).includes(address.get("file") ?? ""),
  Failed: ({ status }) => status === "failed",
  Retried: ({ marks }) => marks.includes("retried"),
  Invalid: ({ marks }) => marks.some((mark) => INVALID.includes(mark)),
  "Failed checks": ({ check_result: result }) => result === "failed",
  Edits: ({ step, kind }) => step === "call" && (kind === "edit" || kind === "write"),
  Prompts: ({ step, depth }) => step === "prompt" && depth === 0,
};

/** @param {import("./visit.js").View} view @returns {string[]} */
export function wrongTallies({ address, tallies, exchanges }) {
  const answers = exchanges.flatMap(({ route, printed }) => (route.startsWith("sessions/") && printed) || []);
  const steps = /** @type {Step[]} */ (answers.flatMap((answer) => (typeof answer === "string" ? [] : answer.rows)));
  return tallies.flatMap(({ name, total }) => {
    // This one counts what the link picked out, which is no property of the session.
    if (name === "Linked") return [];
    const kept = steps.filter((step) => KEEPS[name]?.(step, new URLSearchParams(address))).length;
    return name in KEEPS && total === String(kept) ? [] : `Steps > ${name}: ${total} on the page and ${kept} in the command`;
  });
}
