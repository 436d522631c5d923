/** The weekly scan's findings: naming them and linking to them. */

/** @import { Activity, Figures, Finding, Scan, Verdict } from "#api" */

import { change, roughDollars } from "./format.js";
import { toPage } from "./links.js";
import { NO_DATES } from "./scope.js";
import { calendarDay, weeksUpTo } from "./weeks.js";

/** The scan's name for every model together. */
export const ALL_MODELS = "all";

/** @type {Record<Verdict, { name: string, tone: "bad" | "warn" | "good" | "unknown" }>} */
export const VERDICTS = {
  regressed: { name: "Worse", tone: "bad" },
  mix_shift: { name: "Workload changed", tone: "warn" },
  improved: { name: "Better", tone: "good" },
  inconclusive: { name: "Inconclusive", tone: "unknown" },
  steady: { name: "Steady", tone: "unknown" },
  too_little_data: { name: "Too little data", tone: "unknown" },
};

/** A clear difference that may not be the model's counts for nothing. @param {Figures} row */
export const standing = (row) => (row.withheld_for ? { name: "Withheld", tone: "warn" } : VERDICTS[row.verdict]);

/** The two figures that the change is of: for a size the typical values, and not the means. @param {Figures} row */
export function compared({ before, after, typical_before, typical_after }) {
  const isTypical = typical_before !== null || typical_after !== null;
  return isTypical ? { before: typical_before, after: typical_after, isTypical } : { before, after, isTypical };
}

/** What sets a row's figures apart from the plain ones of one week. @param {Figures} row */
export const qualifiers = (row) =>
  [compared(row).isTypical && "typical", row.weeks && row.weeks.length > 1 && `${row.weeks.length} weeks`]
    .filter(Boolean)
    .join(", ");

/** The scan pools this many windows by itself. */
const POOLED = 4;
/** The scan takes no longer window. */
const LONGEST_WINDOW = 52;

/**
 * The window that a finding's sentence says to try, if the scan takes it and the store has earlier work to hold it against.
 * @param {Finding} row @param {Scan} summary @param {Activity[]} activity
 */
export function advisedWindow({ verdict, window_needed: weeks }, { week, window }, activity) {
  if (verdict !== "too_little_data" || weeks === null || weeks <= POOLED * window || weeks > LONGEST_WINDOW) return undefined;
  const [first = week] = weeksUpTo(week, weeks);
  return activity.some((row) => row.week && row.week < first) ? weeks : undefined;
}

/** `Tool failure rate of edit calls`. @param {Figures} figures */
export const subject = ({ title, kind }) => (kind ? `${title} of ${kind} calls` : title);

/** @param {Finding} finding */
export function headline(finding) {
  const { verdict, model, against } = finding;
  const { before, after } = compared(finding);
  const whose = model === ALL_MODELS ? "all models together" : model;
  const moved = (after ?? 0) > (before ?? 0) ? "rose" : "fell";
  const says = {
    regressed: against ? `is worse for ${whose} than for ${against}` : `got worse for ${whose}`,
    improved: against ? `is better for ${whose} than for ${against}` : `got better for ${whose}`,
    mix_shift: `${moved} for ${whose}, because the work changed`,
    inconclusive: `may or may not have changed for ${whose}`,
    steady: `is steady for ${whose}`,
    too_little_data: `has too little data for ${whose}`,
  };
  return `${subject(finding)} ${says[verdict]}`;
}

/** What a glance needs of something that got worse. Its `sentence` has the whole account. @param {Finding} finding */
export function gist({ change: size, began, causes, changed, moved_together: isShared, weekly_usd: usd }) {
  const [blamed, rival] = ["blamed", "inseparable"].map((blame) => changed.find((arrival) => arrival.blame === blame));
  const nameOf = (/** @type {{ dimension: string }} */ { dimension }) => dimension.replace(/[_.]/, " ");
  const cause = causes.find(({ dimension, share }) => dimension === "error_class" && share > 0.5);
  const sentences = [
    size !== null && `${change(1 + size)} on like work${began ? `, since about ${calendarDay(began)}` : ""}.`,
    cause && `The main cause is “${cause.value.replaceAll("_", " ")}”.`,
    usd && `It costs about ${roughDollars(usd)} a week.`,
    blamed
      ? `Sessions with the new ${nameOf(blamed)} do worse.`
      : rival && `The ${nameOf(rival)} changed then too, and may be the cause.`,
    isShared && "Several models moved together.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/** A finding's id holds only under its filters, so those come along. @param {Finding} finding @param {Scan} summary */
export const toFinding = ({ id, metric }, { week, window }) =>
  toPage("finding", { ...NO_DATES, finding: id, metric, week, window: window > 1 ? String(window) : null });
