/**
 * What fills the context, and the MCP servers that fill it for nothing. Every figure here is of whole sessions. A filter
 * chooses other tokens among single responses, so their metrics are on the Cost page and no two totals can disagree.
 */

/** @import { Answer, ContextPart, ContextSummary, UnusedServer } from "#api" */
/** @import { Column } from "../../ui/table.js" */

import { api, useAnswer } from "../../lib/api.js";
import { amount, count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { named } from "../../lib/metrics.js";
import { Card } from "../../ui/card.js";
import { KEY } from "../../ui/legend.js";
import { MetricCard } from "../../ui/metric-card.js";
import { ShareBar } from "../../ui/share-bar.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

/** @type {Record<string, string>} */
const ORIGINS = {
  opening: "Opening context",
  tool: "Tool results",
  mcp_server: "MCP results",
  skill: "Skills",
  helper: "Helper sessions",
  other: "Conversation and the rest",
};

/** @type {Column<UnusedServer>[]} */
const SERVER_COLUMNS = [
  ["Server", (row) => html`<span class="clip name" title=${row.server}>${row.server}</span>`],
  ["Unused in", (row) => `${count(row.unused_sessions)} of ${plural(row.sessions, "session")}`, "number"],
  ["Size", (row) => estimate(row.estimated_size_tokens), "number"],
  ["Saving", (row) => estimate(row.estimated_saving_tokens), "number"],
];

/** @param {number | null} tokens */
const estimate = (tokens) => (tokens === null ? html`<i class="muted">unknown</i>` : `≈ ${amount(tokens, "tokens")}`);

/** @param {Answer<ContextPart, ContextSummary>} answer */
function origins({ rows, summary, warnings }) {
  if (rows.length === 0) return html`<${Empty} title="Unknown"><p>${warnings.join(" ")}</p><//>`;
  const top = rows[0]?.share || 1;
  /** @type {Column<ContextPart>[]} */
  const columns = [
    ["Origin", (row) => ORIGINS[row.origin] ?? row.origin, "origin"],
    ["Name", (row) => html`<span class="clip name muted" title=${row.name}>${row.name}</span>`],
    ["Share", (row) => amount(row.share, "rate"), "number strong"],
    ["", (row) => html`<${ShareBar} value=${row.share ?? 0} top=${top} />`, "bar-cell wide-only"],
    ["Tokens", (row) => `${row.is_estimate ? "≈ " : ""}${amount(row.tokens, "tokens")}`, "number muted wide-only"],
  ];
  const sums = Object.entries(ORIGINS).flatMap(([origin, title], index) => {
    const share = summary.origins.find((own) => own.origin === origin)?.share;
    return share ? { title, index, share } : [];
  });
  const shade = (/** @type {number} */ index) => `var(--part-${index})`;
  return html`
    <div class="parts" aria-hidden="true">
      ${sums.map(({ index, share }) => html`<i style=${{ flexGrow: share, background: shade(index) }}></i>`)}
    </div>
    <ul class="parts-key">
      ${sums.map(
        ({ title, index, share }) =>
          html`<li>
            <i style=${{ background: shade(index) }}></i>${title} <strong>${amount(share, "rate")}</strong>
          </li>`,
      )}
    </ul>
    <${Table} label="Input tokens by origin" columns=${columns} rows=${rows} first=${10} />
    <p class="footnote">
      ${amount(summary.input_tokens, "tokens")} input tokens in ${plural(summary.sessions, "session")}. The filters
      choose whole sessions, by their start and their main model.
    </p>
    <${Warnings} warnings=${warnings} />
  `;
}

/** @param {Answer<ContextPart, ContextSummary>} answer */
const servers = ({ summary }) =>
  summary.unused_servers.length > 0
    ? html`<${Table} label="Unused MCP servers" columns=${SERVER_COLUMNS} rows=${summary.unused_servers} first=${8} />`
    : html`<${Empty} title="None seen"><p>Only Claude Code transcripts list the servers that were on offer.</p><//>`;

/** @param {import("../registry.js").PageProps} props */
export function Page({ metrics, scope }) {
  const state = useAnswer(() => api.context(scope), [scope]);
  const notes = {
    origins: "Input tokens by origin. A text counts once for each request that carried it.",
    servers: "Offered and never called, with the tokens that dropping them would save.",
  };
  const card = (/** @type {import("#api").Metric} */ metric) => html`<${MetricCard} metric=${metric} scope=${scope} />`;
  return html`<div class="pair uneven unstretched">
    <div class="stack">
      <${Card} title="What fills the context" note=${notes.origins}>
        <${Loaded} state=${state} height=${280}>${origins}<//>
      <//>
      <${Card} title="Unused MCP servers" note=${notes.servers}>
        <${Loaded} state=${state} height=${80}>${servers}<//>
      <//>
    </div>
    <div class="stack">${named(metrics, ["opening_context_tokens", "compaction_rate"]).map(card)}${KEY}</div>
  </div>`;
}
