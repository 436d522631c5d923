import { api, useAnswer } from "../lib/api.js";
import { html } from "../lib/html.js";
import { link, navigate } from "../lib/route.js";
import { DATES, FILTERS } from "../lib/scope.js";
import { Select } from "./select.js";

/** @param {{ name: import("#api").Grouping, label: string, value: string, rows: import("#api").Estimate[] }} props */
function Filter({ name, label, value, rows }) {
  const options = [...new Set(rows.flatMap((row) => row[name] || []))].sort((a, b) => a.localeCompare(b));
  // Teams, for one, exist only once the settings name them.
  if (options.length === 0 && !value) return null;
  const change = (/** @type {string} */ choice) => navigate({ [name]: choice });
  return html`<${Select} label=${label} value=${value} options=${options} blank="All" onChange=${change} />`;
}

/** @param {{ name: string, label: string, value: string }} props */
function DateFilter({ name, label, value }) {
  // A year passes through 0002, 0020 and 0202 as it is typed; `min` holds those back.
  const change = (/** @type {{ currentTarget: HTMLInputElement }} */ { currentTarget: input }) =>
    input.validity.valid && navigate({ [name]: input.value });
  return html`<label class="field ${value ? "active" : ""}">
    <span>${label}</span>
    <input type="date" min="2000-01-01" max="9999-12-31" value=${value} onChange=${change} />
  </label>`;
}

/** @param {{ route: URLSearchParams, activity: import("#api").Estimate[], only?: "work" | "dates" }} props */
export function Filters({ route, activity, only }) {
  const [filters, dates] = [only === "dates" ? [] : FILTERS, only === "work" ? [] : DATES];
  const load = async () => (filters.length > 0 ? api.activity(["project", "team", "user", "task_type"]) : undefined);
  const { data, error, retry } = useAnswer(load, []);
  const chosen = [...filters, ...dates].filter(({ key }) => route.get(key));
  const cleared = Object.fromEntries(chosen.map(({ key }) => [key, null]));
  const rows = [...activity, ...(data?.rows ?? [])];
  const props = (/** @type {{ key: string, label: string }} */ { key, label }) => ({
    key,
    label,
    name: key,
    value: route.get(key) ?? "",
  });
  return html`<div class="filters" role="group" aria-label=${only === "dates" ? "Dates" : "Filters"}>
    ${filters.map((filter) => html`<${Filter} ...${props(filter)} rows=${rows} />`)}
    ${error && html`<button class="button bad" title=${error} onClick=${retry}>More filters: try again</button>`}
    ${dates.map((date) => html`<${DateFilter} ...${props(date)} />`)}
    ${chosen.length > 0 && html`<a class="button quiet" ...${link(cleared)}>Clear</a>`}
  </div>`;
}
