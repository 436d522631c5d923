/** @import { Estimate, Metric } from "#api" */
/** @import { Row } from "./load.js" */

import { amount, basis, count, moment, UNKNOWN } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { modelOf } from "../../lib/models.js";
import { link } from "../../lib/route.js";
import { tokens } from "../../lib/units.js";
import { Model } from "../../ui/model.js";
import { marked } from "../replay/found.js";

/** @param {{ metric: Metric, estimate: Estimate }} props */
const Figure = ({ metric, estimate }) =>
  html`<td class="number">
    <strong>${amount(estimate.value, metric.unit)}</strong>
    ${estimate.value !== null && html`<small>${basis(estimate, metric)}</small>`}
  </td>`;

/** @param {string} id @param {string | null} [prompt] */
const titleOf = (id, prompt) =>
  prompt || html`<span class="muted">${prompt === "" && "Nothing typed · "}<code>${id}</code></span>`;

/**
 * The replay opens at what the search found. Otherwise it gets the metric and its filters, to open at a call that they count.
 * @param {{ rows: Row[], metric?: Metric, search: string, where: string[] }} props
 */
export function SessionTable({ rows, metric, search, where }) {
  const target = (/** @type {string} */ id, /** @type {Row["session"]} */ session) => {
    if (session?.matched_in === "prompt") return { ...toReplay(id), seq: String(session.match_seq), mark: search };
    return { ...toReplay(session?.match ?? id), metric: metric?.name, where };
  };
  const line = (/** @type {Row} */ { id, session, estimate }) =>
    html`<tr key=${id}>
      <td class="fill">
        <a class="row-link clip" ...${link(target(id, session))}>${titleOf(id, session?.prompt)}</a>
        ${session?.match && html`<q class="match">${session.matched_in === "id" && "Id "}${marked(session.match, search)}</q>`}
        <small class="clip">
          ${[session?.started_at && moment(session.started_at), session?.project, session?.user_id].filter(Boolean).join(" · ") || UNKNOWN}
        </small>
      </td>
      <td class="wide-only"><${Model} name=${modelOf(session ?? {})} /></td>
      <td class="number wide-only">${count(session?.turns ?? null)}</td>
      <td class="number ${metric ? "wide-only" : ""}">${count(session?.tool_calls ?? null)}</td>
      <td class="number ${metric ? "wide-only" : ""} ${session?.failed_calls ? "bad" : "muted"}">
        ${count(session?.failed_calls ?? null)}
      </td>
      <td class="number wide-only">${tokens(session?.total_tokens ?? null)}</td>
      ${metric && estimate && html`<${Figure} metric=${metric} estimate=${estimate} />`}
    </tr>`;
  return html`<table class="rows session-rows">
    <thead>
      <tr>
        <th>Session</th>
        <th class="wide-only">Model</th>
        <th class="number wide-only">Turns</th>
        <th class="number ${metric ? "wide-only" : ""}">Calls</th>
        <th class="number ${metric ? "wide-only" : ""}">Failed</th>
        <th class="number wide-only">Tokens</th>
        ${metric && html`<th class="number">${metric.title}</th>`}
      </tr>
    </thead>
    <tbody>
      ${rows.map(line)}
    </tbody>
  </table>`;
}
