/** Which weeks the scan tests, known before it answers. */

/** @typedef {{ week: string, window: number }} Tested */

import { api, useAnswer } from "../../lib/api.js";
import { today } from "../../lib/format.js";
import { weekBefore } from "../../lib/weeks.js";

export const WINDOWS = ["1", "2", "4", "8"];

/** The scan's own rule: the latest complete week in which a turn began. */
async function latestWithWork() {
  const { rows } = await api.metric("tool_calls_per_turn", ["week"]);
  const complete = weekBefore(today());
  const worked = rows.flatMap((row) => row.week ?? []).sort();
  return worked.findLast((week) => week <= complete) ?? complete;
}

/**
 * The scan has the last word, and alone judges a week or window that the page's controls would not write.
 * @param {URLSearchParams} route @param {Tested | undefined} scanned
 * @returns {Tested | undefined}
 */
export function useTested(route, scanned) {
  const [asked, window] = [route.get("week"), route.get("window") ?? "1"];
  const latest = useAnswer(async () => (asked ? undefined : latestWithWork()), [!asked]);
  const week = asked || (latest.data ?? "");
  const isPlain = /^\d{4}-W\d\d$/.test(week) && WINDOWS.includes(window);
  return scanned ?? (isPlain ? { week, window: Number(window) } : undefined);
}
