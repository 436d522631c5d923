/** One colour and shape per model, the same in every chart and under every filter. */

/** @import { Activity } from "#api" */
/** @typedef {{ colour: string, shape: string }} Style A CSS colour, and an SVG path in a 10 by 10 box. */

import { useContext } from "/vendor/preact/hooks.js";
import { createContext } from "/vendor/preact/preact.js";
import { groupOf } from "./metrics.js";

/** The number of `--series-N` colours in base.css. It shares no factor with the number of shapes: 35 pairs differ. */
const COLOURS = 7;
const CIRCLE = "M0 5a5 5 0 1 0 10 0A5 5 0 1 0 0 5Z";
const SHAPES = [CIRCLE, "M.5.5h9v9h-9Z", "M5 0l5 5-5 5-5-5Z", "M5 0l5 10H0Z", "M0 0h10L5 10Z"];
const UNKNOWN_STYLE = { colour: "var(--faint)", shape: CIRCLE };

/** Stands for a null model in legends and URLs. It is true whether no model answered or the log names none. */
export const UNKNOWN_MODEL = "No model logged";

/** @param {{ model?: string | null }} row */
export const modelOf = (row) => row.model ?? UNKNOWN_MODEL;

/**
 * Styles go by first appearance, so a new model takes the next one and the others keep theirs.
 * @param {Activity[]} activity by week and model
 * @returns {Map<string, Style>}
 */
export function modelStyles(activity) {
  const order = (/** @type {Activity} */ row) => `${row.week ?? "9999"} ${row.model}`;
  const names = activity.toSorted((a, b) => order(a).localeCompare(order(b), "en")).flatMap((row) => row.model ?? []);
  return new Map([...new Set(names)].map((name, index) => [name, styleAt(index)]));
}

/** @param {number} index @returns {Style} */
const styleAt = (index) => ({
  colour: `var(--series-${index % COLOURS})`,
  shape: SHAPES[index % SHAPES.length] ?? CIRCLE,
});

/** The name of a row's line, in a chart with one for each value of `by`. @param {Activity} row @param {string} by */
export const lineOf = (row, by) => (by === "model" ? modelOf(row) : (groupOf(row, by) ?? "(unknown)"));

/** The rows' lines, those with the most sessions first. @param {Activity[]} rows @param {string} by */
export function busiest(rows, by) {
  /** @type {Map<string, number>} */
  const sessions = new Map();
  const answered = rows.filter((row) => by !== "model" || !row.is_unanswered);
  for (const row of answered) sessions.set(lineOf(row, by), (sessions.get(lineOf(row, by)) ?? 0) + row.sessions);
  return [...sessions].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).map(([name]) => name);
}

/** @param {Activity[]} rows */
export const busiestModels = (rows) => busiest(rows, "model");

export const Models = createContext(/** @type {Map<string, Style>} */ (new Map()));

/** @returns {(model: string) => Style} */
export function useModelStyle() {
  const styles = useContext(Models);
  return (model) => styles.get(model) ?? UNKNOWN_STYLE;
}

/**
 * A model's line has the model's style. Other lines take theirs in the order drawn, and a lone line is neutral.
 * @param {string | undefined} by @param {string[]} drawn @returns {(name: string) => Style}
 */
export function useLineStyle(by, drawn) {
  const modelStyle = useModelStyle();
  if (!by) return () => ({ colour: "var(--neutral)", shape: CIRCLE });
  return by === "model" ? modelStyle : (name) => (drawn.includes(name) ? styleAt(drawn.indexOf(name)) : UNKNOWN_STYLE);
}
