/** ISO weeks, such as `2026-W45`. They are calendar labels, so UTC serves for every zone. */

const DAY_MS = 86_400_000;
const WEEK_MS = 7 * DAY_MS;
const SHORT = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const LONG = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

/** Week 1 is the one that holds 4 January. @param {string} week */
function monday(week) {
  const [year = NaN, number = NaN] = week.split("-W").map(Number);
  const fourth = new Date(Date.UTC(year, 0, 4));
  return fourth.getTime() - ((fourth.getUTCDay() + 6) % 7) * DAY_MS + (number - 1) * WEEK_MS;
}

/** A week belongs to the year of its Thursday. @param {number} start */
function weekFrom(start) {
  const year = new Date(start + 3 * DAY_MS).getUTCFullYear();
  const number = (start - monday(`${year}-W01`)) / WEEK_MS + 1;
  return `${year}-W${String(number).padStart(2, "0")}`;
}

/** The last week that was over when a date began. @param {number} date its midnight in UTC */
export const weekBefore = (date) => weekFrom(date - ((new Date(date).getUTCDay() + 6) % 7) * DAY_MS - WEEK_MS);

/**
 * Every week from the rows' first to their last, so that a week without data keeps its place on an axis.
 * @param {{ week?: string | null }[]} rows
 */
export function weekSpan(rows) {
  const starts = [...new Set(rows.map((row) => monday(row.week ?? "")))].filter(Number.isFinite);
  const last = Math.max(...starts);
  const weeks = [];
  for (let start = Math.min(...starts); start <= last; start += WEEK_MS) weeks.push(weekFrom(start));
  return weeks;
}

/** `Nov 2`, or `Nov 2, 2026`. @param {string} week @param {boolean} withYear */
export const weekStart = (week, withYear) => (withYear ? LONG : SHORT).format(monday(week));

/** `Nov 2 – 8, 2026`. Text that is no week comes back as it is. @param {string} week */
export function weekDays(week) {
  const start = monday(week);
  return Number.isNaN(new Date(start).getTime()) ? week : LONG.formatRange(start, start + 6 * DAY_MS);
}

/** So many weeks, of which this is the last. @param {string} week @param {number} length */
export const weeksUpTo = (week, length) =>
  Array.from({ length }, (_, index) => weekFrom(monday(week) - (length - 1 - index) * WEEK_MS));

/** `2026-11-02` as `Nov 2`, or `Nov 2, 2026`. @param {string} date */
export const calendarDay = (date, withYear = false) => (withYear ? LONG : SHORT).format(Date.parse(date));
