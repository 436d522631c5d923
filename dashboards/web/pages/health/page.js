/** What was read, what was skipped, and what each source cannot show. */

/** @import { Source } from "#api" */
/** @import { Column } from "../../ui/table.js" */

import { amount, count, day, moment, plural, UNKNOWN } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toSessions } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { NO_FILTERS } from "../../lib/scope.js";
import { Card } from "../../ui/card.js";
import { Table } from "../../ui/table.js";
import { Verdict } from "../../ui/verdict.js";
import { Skips } from "./skips.js";

/** @param {number | null} value */
const trouble = (value) => html`<span class=${value ? "tag warn" : "muted"}>${count(value)}</span>`;

/** @param {Source} source */
function sourceName({ agent, agent_version, sessions }) {
  if (agent === null) return html`<i class="muted">Not a known log</i>`;
  if (sessions === 0) return agent;
  return html`<a class="row-link plain" ...${link({ ...toSessions(null, { agent, agent_version }), ...NO_FILTERS })}
    >${agent}</a
  >`;
}

/** @param {import("../registry.js").PageProps} props */
export function Page({ store, sources, metrics }) {
  const total = (/** @type {(source: Source) => number | null} */ field) =>
    sources.rows.reduce((sum, row) => sum + (field(row) ?? 0), 0);
  const [failed, unclassified] = [total((row) => row.failed_calls), total((row) => row.unclassified_failures)];
  const skipped = total((row) => row.skipped);
  const tiles = [
    ["Sessions", count(store.sessions), "Sub-agents included"],
    ["Turns", count(store.turns), plural(store.model_calls, "model response")],
    ["Tool calls", count(store.tool_calls), `${count(total((row) => row.unclassified_calls))} of no known kind`],
    [
      "Failures with no class",
      amount(failed > 0 ? unclassified / failed : null, "rate"),
      `${count(unclassified)} of ${count(failed)}`,
    ],
  ];
  // Files belong to no project, so a token that is limited to some knows nothing of them.
  const ofFiles = (/** @type {number} */ bytes) => [
    [
      "Skipped",
      count(skipped),
      `${plural(
        total((row) => row.records),
        "record",
      )} read`,
    ],
    [
      "Size",
      `${(bytes / 1e6).toFixed(1)} MB`,
      `From ${plural(
        total((row) => row.files),
        "file",
      )}`,
    ],
  ];
  if (store.bytes !== null) tiles.push(...ofFiles(store.bytes));
  const titleOf = (/** @type {string} */ name) => metrics.find((metric) => metric.name === name)?.title ?? name;
  /** @type {Column<Source>[]} */
  const columns = [
    ["Agent", sourceName],
    ["Version", (row) => row.agent_version ?? UNKNOWN],
    ["Format", (row) => row.format ?? UNKNOWN, "muted"],
    ["Files", (row) => count(row.files), "number"],
    ["Sessions", (row) => count(row.sessions), "number"],
    ["Tool calls", (row) => count(row.tool_calls), "number"],
    ["Failures", (row) => count(row.failed_calls), "number"],
    ["With no class", (row) => trouble(row.unclassified_failures), "number"],
    ["Skipped", (row) => trouble(row.skipped), "number"],
    ["Cannot support", (row) => row.cannot_support.map(titleOf).join(", "), "prose muted"],
  ];
  const { warnings } = sources;
  const title =
    warnings.length > 0
      ? `${plural(warnings.length, "sign")} that a log format has moved`
      : "No sign that a log format has moved";
  return html`<div class="stack">
    <section class="card">
      <${Verdict} tone=${warnings.length > 0 ? "warn" : "good"} title=${title}>
        <p>Logs from ${day(store.first_at)} to ${moment(store.last_at)} (${store.timezone})</p>
        ${store.place && html`<p>Store: <code>${store.place}</code></p>`}
        ${warnings.map((warning) => html`<p class="said">${warning}</p>`)}
      <//>
    </section>
    <div class="tiles">
      ${tiles.map(
        ([name, value, note]) =>
          html`<div class="card tile">
            <span>${name}</span>
            <p class="figure">${value}</p>
            <small>${note}</small>
          </div>`,
      )}
    </div>
    <div class="stack">
      <${Card}
        title="Sources"
        note="What a source cannot show stays out of both sides of a metric. It never counts as zero."
      >
        <${Table}
          label="Sources"
          columns=${columns}
          rows=${sources.rows.toSorted((a, b) => b.sessions - a.sessions)}
          first=${15}
        />
      <//>
      ${skipped > 0 && html`<${Skips} />`}
    </div>
  </div>`;
}
