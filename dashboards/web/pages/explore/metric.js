/** Any metric by any one or two groupings, with its definition and its SQL. */

/** @import { Answer, Estimate, Metric } from "#api" */

import { useEffect, useRef, useState } from "/vendor/preact/hooks.js";
import { Bars } from "../../charts/bars.js";
import { WeeklyChart } from "../../charts/weekly.js";
import { useGroupings } from "../../lib/access.js";
import { api, apiUrl, download, metricQuery, useAnswer } from "../../lib/api.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { offered } from "../../lib/metrics.js";
import { busiest } from "../../lib/models.js";
import { isPeriod } from "../../lib/periods.js";
import { link, navigate } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { Icon } from "../../ui/icon.js";
import { drawnModels, isInLegend, Legend } from "../../ui/legend.js";
import { Select } from "../../ui/select.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Definition } from "./definition.js";

/** These come the worst first. */
const RANKED = ["session", "turn"];
const MOST_ROWS = 5000;

/** @param {{ metrics: Metric[], current: Metric }} props */
function Picker({ metrics, current }) {
  const [search, setSearch] = useState("");
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    const chosen = list.current?.querySelector("[aria-current=true]");
    if (chosen instanceof HTMLElement)
      list.current?.scrollTo({ top: chosen.offsetTop - list.current.clientHeight / 2 });
  }, []);
  const found = metrics.filter((metric) =>
    `${metric.name} ${metric.title} ${metric.definition}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const type = (/** @type {{ currentTarget: HTMLInputElement }} */ event) => setSearch(event.currentTarget.value);
  return html`<nav class="card picker" aria-label="Metrics">
    <input
      class="field"
      type="search"
      aria-label="Find a metric"
      placeholder="Find among ${metrics.length} metrics"
      onInput=${type}
    />
    <div ref=${list}>
      ${found.map(
        ({ name, title }) =>
          html`<a key=${name} class="plain" aria-current=${name === current.name} ...${link({ metric: name })}
            >${title}</a
          >`,
      )}
      ${found.length === 0 && html`<p class="muted">No metric matches.</p>`}
    </div>
  </nav>`;
}

/** @param {{ answer: Answer<Estimate, Metric>, by: string[], route: URLSearchParams }} props */
function Result({ answer: { rows, summary: metric, warnings }, by, route }) {
  const period = by.find(isPeriod);
  const hasLegend = period && by.includes("model");
  const notes = html`<${Warnings}
    warnings=${warnings.filter((text) => !hasLegend || !isInLegend(text))}
    metric=${metric}
  />`;
  const known = rows.filter((row) => row.value !== null);
  if (known.length === 0) return html`<${Empty} title="Nothing to measure">${notes}<//>`;
  const series = by.find((key) => key !== period);
  const all = series ? busiest(known, series) : [];
  const drawn = drawnModels(route, all);
  let sorted = rows;
  if (period === by[0]) sorted = rows.toReversed();
  else if (by.length === 1 && !RANKED.includes(by[0] ?? ""))
    sorted = rows.toSorted((a, b) => (b.value ?? -1) - (a.value ?? -1));
  return html`
    ${
      period &&
      html`<div class="tall">
        ${series && html`<${Legend} models=${all} drawn=${drawn} by=${series} hasKey=${period === "week"} />`}
        <${WeeklyChart} metric=${metric} rows=${rows} period=${period} by=${series} names=${series && drawn} />
      </div>`
    }
    <${Bars}
      key=${[metric.name, by].join()}
      metric=${metric}
      rows=${sorted}
      by=${by}
      first=${period ? 8 : 20}
    />
    ${rows.length === MOST_ROWS && html`<p class="footnote">The rows are cut short here. The CSV has all.</p>`}
    ${notes}
  `;
}

/** @param {import("../registry.js").PageProps} props */
export function MetricExplorer({ route, scope, metrics }) {
  const name = route.get("metric") ?? metrics[0]?.name ?? "";
  const metric = metrics.find((other) => other.name === name);
  const groupings = useGroupings(metric?.groupings ?? []);
  const asked = route.has("by") ? route.getAll("by") : ["week", "model"];
  // A grouping that the last metric had and this one lacks is dropped.
  const by = [...new Set(asked)].filter((key) => groupings.includes(key) || key.startsWith("tag.")).slice(0, 2);
  const state = useAnswer(
    async () => ({ answer: await api.metric(name, by, [...scope, ["limit", String(MOST_ROWS)]]), by }),
    [name, by, scope],
  );
  if (!metric) {
    return html`<${Empty} title="No metric is named ${name}"
      ><a class="button" ...${link({ metric: null })}>See the list</a><//
    >`;
  }
  const grouping = (/** @type {string} */ label, /** @type {number} */ index) => {
    const change = (/** @type {string} */ key) => {
      const keys = by.toSpliced(index, 1, key).filter(Boolean);
      navigate({ by: keys.length > 0 ? keys : "none", line: null });
    };
    const other = by[1 - index] ?? "";
    // A chart has one axis of time.
    const options = groupings.filter((key) => key !== other && !(isPeriod(key) && isPeriod(other)));
    return html`<${Select}
      label=${label}
      value=${by[index] ?? ""}
      options=${options}
      blank="Nothing"
      nameOf=${words}
      isPlain
      onChange=${change}
    />`;
  };
  const csv = apiUrl(`metrics/${encodeURIComponent(name)}`, [...metricQuery(by, scope), ["format", "csv"]]);
  const controls = html`${grouping("By", 0)}${by.length > 0 && grouping("Then", 1)}
    <a class="button" ...${download(csv, `${name}.csv`)}><${Icon} name="download" />CSV</a>`;
  return html`<div class="explorer">
    <${Picker} metrics=${offered(metrics)} current=${metric} />
    <div class="stack">
      <${Card} title=${metric.title} note=${metric.definition} control=${controls}>
        <${Loaded} state=${state} height=${420}>
          ${(/** @type {object} */ data) => html`<${Result} ...${data} route=${route} />`}
        <//>
      <//>
      <${Definition} metric=${metric} by=${by} scope=${scope} />
    </div>
  </div>`;
}
