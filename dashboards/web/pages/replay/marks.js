/** What is notable about a call. The server decides; this names it. */

/** @typedef {{ label: string, tone: "bad" | "warn" | "info" | "plain", group?: string }} Mark */

import { words } from "../../lib/format.js";

/** The groups that a replay can be narrowed to. */
export const GROUPS = ["Failed", "Retried", "Invalid", "Failed checks"];

/** @type {Map<string, Mark>} */
const KNOWN = new Map([
  ["retried", { label: "Retried", tone: "info", group: "Retried" }],
  ["retry", { label: "Retry", tone: "info" }],
  ["malformed", { label: "Invalid: malformed", tone: "warn", group: "Invalid" }],
  ["wrong_path", { label: "Invalid: wrong path", tone: "warn", group: "Invalid" }],
  ["redundant", { label: "Invalid: redundant", tone: "warn", group: "Invalid" }],
  ["undone", { label: "Invalid: undone", tone: "warn", group: "Invalid" }],
]);

/** @param {import("#work").Step} step */
export function marksOf({ status, error_class, exit_code, check_result, marks }) {
  /** @type {Mark[]} */
  const found = [];
  if (status === "failed") {
    const isSaid = !error_class || (exit_code && error_class === "nonzero_exit");
    const cause = isSaid ? "" : `: ${error_class.replaceAll("_", " ")}`;
    found.push({ label: `Failed${exit_code ? `, exit ${exit_code}` : ""}${cause}`, tone: "bad", group: "Failed" });
  } else if (status && status !== "ok") {
    found.push({ label: status === "unknown" ? "No result logged" : words(status), tone: "plain" });
  }
  if (check_result === "failed") found.push({ label: "Check failed", tone: "warn", group: "Failed checks" });
  else if (check_result) found.push({ label: `Check ${check_result}`, tone: "plain" });
  if (exit_code && status !== "failed") found.push({ label: `Exit ${exit_code}`, tone: "plain" });
  for (const mark of marks ?? []) found.push(KNOWN.get(mark) ?? { label: words(mark), tone: "plain" });
  return found;
}
