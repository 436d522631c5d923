/** The weekly scan's findings: naming them and linking to them. */

/** @import { Figures, Finding, Scan, Verdict } from "#api" */

import { amount, change } from "./format.js";
import { toPage } from "./links.js";
import { NO_DATES } from "./scope.js";
import { calendarDay } from "./weeks.js";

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

/** The window that a finding's sentence says to try, if the scan takes it. @param {Finding} row @param {Scan} summary */
export function advisedWindow({ verdict, window_needed: weeks }, { window }) {
  const isAdvised = verdict === "too_little_data" && weeks !== null && weeks > POOLED * window;
  return isAdvised && weeks <= LONGEST_WINDOW ? weeks : undefined;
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

/** What a glance needs of a finding. Its `sentence` has the whole account. @param {Finding} finding */
export function gist(finding) {
  const { began, mix, weekly_tokens: tokens, weekly_usd: usd } = finding;
  const blamed = finding.changed.find((arrival) => arrival.blame === "blamed");
  const rival = finding.verdict === "improved" ? finding.changed[0] : undefined;
  const cause = finding.causes.find(({ dimension, share }) => dimension === "error_class" && share > 0.5);
  const cost = [tokens && `${amount(tokens, "tokens")} tokens`, usd && amount(usd, "usd")].filter(Boolean);
  const sentences = [
    finding.change !== null &&
      `${change(1 + finding.change)} on like work${began ? `, since about ${calendarDay(began)}` : ""}.`,
    finding.verdict === "mix_shift" && mix !== null && `The workload accounts for ${change(1 + mix)}.`,
    finding.caveat,
    cause && `The main cause is “${cause.value.replaceAll("_", " ")}”.`,
    rival
      ? `A new ${rival.dimension.replace(/[_.]/, " ")} came with it, and may be the cause.`
      : blamed && `Sessions with the new ${blamed.dimension.replace(/[_.]/, " ")} do worse.`,
    finding.moved_together && "Several models moved together.",
    cost.length > 0 && `It costs about ${cost.join(" and ")} a week.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** A finding's id holds only under its filters, so those come along. @param {Finding} finding @param {Scan} summary */
export const toFinding = ({ id, metric }, { week, window }) =>
  toPage("finding", { ...NO_DATES, finding: id, metric, week, window: window > 1 ? String(window) : null });
