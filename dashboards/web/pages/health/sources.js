/** Each agent's versions: how much was read, and what the logs cannot show. */

/** @import { Metric, Source } from "#api" */

import { useAllows } from "../../lib/access.js";
import { count, UNKNOWN } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toSessions } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { NO_FILTERS } from "../../lib/scope.js";
import { Card } from "../../ui/card.js";
import { Table } from "../../ui/table.js";

/** @param {number | null} value */
const trouble = (value) => html`<span class=${value ? "tag warn" : "muted"}>${count(value)}</span>`;

/** @param {Source} source */
function Name({ agent, agent_version, format, sessions }) {
  const mayOpen = useAllows("full");
  if (agent === null) return html`<i class="muted">${format === null ? "In no known format" : "Not named"}</i>`;
  if (sessions === 0 || !mayOpen) return agent;
  return html`<a class="row-link plain" ...${link({ ...toSessions(null, { agent, agent_version }), ...NO_FILTERS })}
    >${agent}</a
  >`;
}

/** @param {{ rows: Source[], metrics: Metric[] }} props */
export function Sources({ rows, metrics }) {
  const titleOf = (/** @type {string} */ name) =>
    metrics.find((metric) => metric.name === name)?.title ?? name.replaceAll("_", " ");
  /** @type {import("../../ui/table.js").Column<Source>[]} */
  const columns = [
    ["Agent", (row) => html`<${Name} ...${row} />`],
    ["Version", (row) => row.agent_version ?? UNKNOWN],
    ["Format", (row) => row.format ?? UNKNOWN, "muted wide-only"],
    ["Files", (row) => count(row.files), "number wide-only"],
    ["Sessions", (row) => count(row.sessions), "number"],
    ["Skipped", (row) => trouble(row.skipped), "number"],
    ["Tool calls", (row) => count(row.tool_calls), "number"],
    ["Failures", (row) => count(row.failed_calls), "number"],
    ["With no class", (row) => trouble(row.unclassified_failures), "number"],
    ["Cannot support", (row) => row.cannot_support.map(titleOf).join(", "), "prose muted"],
  ];
  return html`<${Card}
    title="Sources"
    note="What a source cannot show stays out of both sides of a metric. It never counts as zero."
  >
    <${Table} label="Sources" columns=${columns} rows=${rows.toSorted((a, b) => b.sessions - a.sessions)} first=${15} />
  <//>`;
}
