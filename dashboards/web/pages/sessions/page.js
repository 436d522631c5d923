/** Sessions, filtered and searched. Every chart's points lead here. */

/** @import { Query } from "../../lib/api.js" */

import { apiUrl, download, useAnswer } from "../../lib/api.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { offered } from "../../lib/metrics.js";
import { link, navigate } from "../../lib/route.js";
import { NO_FILTERS } from "../../lib/scope.js";
import { weekDays } from "../../lib/weeks.js";
import { Icon } from "../../ui/icon.js";
import { KeyHints, useKeys, useKeysAfterPointer } from "../../ui/keys.js";
import { offsetOf, Pager, useFirstPage } from "../../ui/pager.js";
import { focusSearch, Search } from "../../ui/search.js";
import { Select } from "../../ui/select.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { loadSessions, PAGE_ROWS } from "./load.js";
import { SessionTable } from "./table.js";

/** The plain list cannot be filtered by these, so a metric of calls stands in. */
const OF_CALLS = /^(tool|kind|error_class|invalid_reason|turn)!?=/;

/** @param {string} filter */
const keyOf = (filter) => filter.split("=")[0] ?? "";

/** @param {{ filter: string, where: string[] }} props */
function Chip({ filter, where }) {
  const key = keyOf(filter);
  const value = filter.slice(key.length + 1);
  const name = words(key.replace(/!$/, " not"));
  const without = link({ where: where.filter((other) => other !== filter), offset: null });
  return html`<span class="field active">
    <span>${name}</span><span class="clip">${(key === "week" ? weekDays(value) : value) || "unknown"}</span>
    <a class="remove" aria-label="Remove the filter on ${name}" ...${without}><${Icon} name="close" /></a>
  </span>`;
}

/** @param {number} by */
function moveFocus(by) {
  const links = [...document.querySelectorAll(".session-rows a")];
  const next = links[Math.max(0, links.findIndex((one) => one === document.activeElement) + by)];
  if (next instanceof HTMLElement) next.focus();
}

/** @param {import("../registry.js").PageProps} props */
export function Page({ route, scope, metrics }) {
  // The API takes two values of one key as alternatives, so a choice in the filter bar replaces the link's.
  const where = route.getAll("where").filter((filter) => !(keyOf(filter) in NO_FILTERS && route.get(keyOf(filter))));
  const wanted = route.get("metric") ?? (where.some((filter) => OF_CALLS.test(filter)) ? "tool_failure_rate" : null);
  const metric = metrics.find(({ name }) => name === wanted);
  const [search, offset] = [route.get("q") ?? "", offsetOf(route)];
  /** @type {Query} */
  const filters = [...scope];
  for (const filter of where) filters.push(["where", filter]);
  const state = useAnswer(() => loadSessions(metric, filters, search, offset), [metric?.name, filters, search, offset]);
  useFirstPage(offset > 0 && !state.isLoading && state.data?.rows.length === 0);
  useKeys({ j: () => moveFocus(1), k: () => moveFocus(-1), "/": focusSearch });
  useKeysAfterPointer();

  const order = (/** @type {string} */ name) => navigate({ metric: name, offset: null });
  const titleOf = (/** @type {string} */ name) => metrics.find((other) => other.name === name)?.title ?? name;
  const csv = metric
    ? !search &&
      apiUrl(`metrics/${encodeURIComponent(metric.name)}`, [["by", "session"], ...filters, ["format", "csv"]])
    : apiUrl("sessions", [["q", search], ...filters, ["limit", String(state.data?.total ?? 0)], ["format", "csv"]]);
  const list = (/** @type {Awaited<ReturnType<typeof loadSessions>>} */ page) => html`
    ${
      page.rows.length > 0
        ? html`<${SessionTable} rows=${page.rows} metric=${page.metric} search=${page.search} where=${where} />
            <${Pager} offset=${page.offset} size=${PAGE_ROWS} total=${page.total} />`
        : html`<${Empty} title="No sessions match">
            <a class="button" ...${link({ ...NO_FILTERS, where: null, q: null, metric: null })}>Show all sessions</a>
          <//>`
    }
    <${Warnings} warnings=${page.warnings} metric=${page.metric} />
  `;
  return html`<section class="card flush" aria-label="Sessions">
      <div class="toolbar">
        <${Search} label="Search prompts and ids" value=${search} />
        <${Select}
          label="Order"
          value=${metric?.name ?? ""}
          options=${offered(metrics).map(({ name }) => name)}
          nameOf=${titleOf}
          blank="Newest first"
          onChange=${order}
        />
        ${where.map((filter) => html`<${Chip} key=${filter} filter=${filter} where=${where} />`)}
        ${csv && html`<a class="button at-end" ...${download(csv)}><${Icon} name="download" />CSV</a>`}
        ${
          metric &&
          html`<p class="definition">
            ${metric.definition} ${metric.worse ? "The sessions that did most to worsen it" : "The largest counts"} come
            ${" "}first. The other columns count the whole session.
          </p>`
        }
        ${wanted && !metric && html`<p class="not-found">No metric is named <code>${wanted}</code>, so the newest come first.</p>`}
      </div>
      <${Loaded} state=${state} height=${480}>${list}<//>
    </section>
    <${KeyHints} hints=${{ move: "j k", replay: "Enter", search: "/" }} />`;
}
