/** The filter bar. On a phone it shows the filters that are set, and folds the others behind a button. */

/** @import { Activity, Grouping } from "#api" */

import { useState } from "/vendor/preact/hooks.js";
import { api, useAnswer } from "../lib/api.js";
import { words } from "../lib/format.js";
import { html } from "../lib/html.js";
import { link, navigate } from "../lib/route.js";
import { DATES, FILTERS, followedWeeks } from "../lib/scope.js";
import { weekDays } from "../lib/weeks.js";
import { Icon } from "./icon.js";
import { Select } from "./select.js";

/** @param {{ name: Grouping, label: string, value: string, rows: Activity[] }} props */
function Filter({ name, label, value, rows }) {
  const options = [...new Set(rows.flatMap((row) => row[name] || []))].sort((a, b) => a.localeCompare(b));
  // Teams, for one, exist only once the settings name them.
  if (options.length === 0 && !value) return null;
  return html`<${Select}
    label=${label}
    value=${value}
    options=${options}
    blank="All"
    nameOf=${name === "task_type" ? words : String}
    onChange=${(/** @type {string} */ choice) => navigate({ [name]: choice })}
  />`;
}

/** A time that no date field can hold. @param {{ name: string, label: string, value: string, hint?: string }} props */
const Fixed = ({ name, label, value, hint }) =>
  html`<span class="field active" title=${hint}>
    <span>${label}</span>${" "}<span class="clip">${value}</span>
    <a class="remove" aria-label="Remove the filter on ${label}" ...${link({ [name]: null })}><${Icon} name="close" /></a>
  </span>`;

/** @param {{ since: string, until: string }} props */
const Weeks = ({ since, until }) =>
  since === until
    ? html`<${Fixed} name="weeks" label="Week" value=${since} hint=${weekDays(since)} />`
    : html`<${Fixed} name="weeks" label="Weeks" value="${since} to ${until}" />`;

/** @param {{ name: string, label: string, value: string }} props */
function DateFilter(props) {
  const { name, label, value } = props;
  // An address can give a week, a month or an instant, as the command line does.
  if (value && !/^\d{4}-\d\d-\d\d$/.test(value)) return html`<${Fixed} ...${props} />`;
  // A year passes through 0002, 0020 and 0202 as it is typed; `min` holds those back.
  const change = (/** @type {{ currentTarget: HTMLInputElement }} */ { currentTarget: input }) =>
    input.validity.valid && navigate({ [name]: input.value });
  return html`<label class="field ${value ? "active" : ""}">
    <span>${label}</span>
    <input type="date" min="2000-01-01" max="9999-12-31" value=${value} onChange=${change} />
  </label>`;
}

/** @param {{ route: URLSearchParams, activity: Activity[], only?: "work" | "dates" }} props */
export function Filters({ route, activity, only }) {
  const [filters, dates] = [only === "dates" ? [] : FILTERS, only === "work" ? [] : DATES];
  const load = async () => (filters.length > 0 ? api.activity(["project", "team", "user", "task_type"]) : undefined);
  const { data, error, retry } = useAnswer(load, [activity]);
  const [isOpen, setOpen] = useState(false);
  const weeks = dates.length > 0 && followedWeeks(route);
  const chosen = [...filters, ...dates, ...(weeks ? [{ key: "weeks" }] : [])].filter(({ key }) => route.get(key));
  const cleared = Object.fromEntries(chosen.map(({ key }) => [key, null]));
  const rows = [...activity, ...(data?.rows ?? [])];
  const props = (/** @type {{ key: string, label: string }} */ { key, label }) => ({
    key,
    label,
    name: key,
    value: route.get(key) ?? "",
  });
  const name = only === "dates" ? "Dates" : "Filters";
  return html`<div class="filters" role="group" aria-label=${name}>
    <button class="button unfold" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
      <${Icon} name="filter" />${name}
    </button>
    ${filters.map((filter) => html`<${Filter} ...${props(filter)} rows=${rows} />`)}
    ${error && html`<button class="button bad" title=${error} onClick=${retry}>More filters: try again</button>`}
    ${weeks ? html`<${Weeks} ...${weeks} />` : dates.map((date) => html`<${DateFilter} ...${props(date)} />`)}
    ${chosen.length > 0 && html`<a class="button quiet" ...${link(cleared)}>Clear</a>`}
  </div>`;
}
