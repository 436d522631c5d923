/** @import { Activity } from "#api" */

import { today } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { navigate } from "../../lib/route.js";
import { weekBefore, weekDays } from "../../lib/weeks.js";
import { Icon } from "../../ui/icon.js";
import { Select } from "../../ui/select.js";

/** @param {Activity[]} activity */
const weeksWithWork = (activity) => [...new Set(activity.flatMap((row) => row.week ?? []))].sort();

/** The latest complete week with work. A store whose first week is still going on shows that. @param {Activity[]} activity */
export function latestWeek(activity) {
  const [weeks, complete] = [weeksWithWork(activity), weekBefore(today())];
  return weeks.findLast((week) => week <= complete) ?? weeks[0] ?? complete;
}

/** Chooses the week, among those with work. @param {{ week: string, activity: Activity[] }} props */
export function Period({ week, activity }) {
  const weeks = weeksWithWork(activity);
  const [before, after] = [weeks.findLast((other) => other < week), weeks.find((other) => other > week)];
  const choose = (/** @type {string | undefined} */ to) => navigate({ week: to });
  const step = (/** @type {string} */ label, /** @type {string} */ icon, /** @type {string | undefined} */ to) =>
    html`<button class="button square" aria-label=${label} title=${label} disabled=${!to} onClick=${() => choose(to)}>
      <${Icon} name=${icon} />
    </button>`;
  return html`<div class="controls period">
    ${step("The week before", "back", before)}
    <${Select} label="Week" value=${week} options=${weeks.toReversed()} nameOf=${weekDays} onChange=${choose} />
    ${step("The week after", "forward", after)}
  </div>`;
}
