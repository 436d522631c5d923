/** Days, weeks and months as the places on an axis. Their names are calendar labels, so UTC serves for every zone. */

/** @typedef {"day" | "week" | "month"} Period */
/** @typedef {Partial<Record<Period, string | null>>} Dated */

/**
 * @typedef {object} Axis
 * @property {(rows: Dated[]) => string[]} span every one from the rows' first to their last, so that a gap keeps its place
 * @property {(name: string, withYear: boolean) => string} tick
 * @property {(name: string) => string} title
 */

import { calendarDay, weekDays, weekSpan, weekStart } from "./weeks.js";

/** @param {Intl.DateTimeFormatOptions} options */
function spelled(options) {
  const format = new Intl.DateTimeFormat("en", { ...options, timeZone: "UTC" });
  return (/** @type {string} */ name) => format.format(Date.parse(name));
}

const month = spelled({ month: "short", year: "numeric" });

/** @param {Period} period @param {(date: Date) => number} advance @returns {Axis["span"]} */
const stepping = (period, advance) => (rows) => {
  const present = rows.flatMap((row) => row[period] ?? []).sort();
  const [first = "", last = ""] = [present[0], present.at(-1)];
  const names = [];
  for (const date = new Date(first); date <= new Date(last); advance(date)) {
    names.push(date.toISOString().slice(0, first.length));
  }
  return names;
};

/** @type {Record<Period, Axis>} */
export const PERIODS = {
  day: {
    span: stepping("day", (date) => date.setUTCDate(date.getUTCDate() + 1)),
    tick: calendarDay,
    title: spelled({ dateStyle: "full" }),
  },
  week: { span: weekSpan, tick: weekStart, title: weekDays },
  month: { span: stepping("month", (date) => date.setUTCMonth(date.getUTCMonth() + 1)), tick: month, title: month },
};

/** @param {string} key @returns {key is Period} */
export const isPeriod = (key) => Object.hasOwn(PERIODS, key);

/** Whether an axis is so long that its ticks need their year. @param {string[]} names in order */
export const isLong = (names) => names.length > 26 && names[0]?.slice(0, 4) !== names.at(-1)?.slice(0, 4);
