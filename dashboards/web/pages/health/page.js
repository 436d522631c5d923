/** What was read, what was skipped, where the logs have gaps, and what each source cannot show. */

/** @import { Answer, Line, Store } from "#api" */
/** @typedef {Answer<Line, { week: string, has_gaps: boolean }>} Gaps */

import { get, useAnswer } from "../../lib/api.js";
import { withCode } from "../../lib/code.js";
import { amount, count, day, megabytes, moment, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { weekDays } from "../../lib/weeks.js";
import { Stat } from "../../ui/facts.js";
import { Loaded } from "../../ui/states.js";
import { Verdict } from "../../ui/verdict.js";
import { latestWeek } from "../week/period.js";
import { Skips } from "./skips.js";
import { Sources } from "./sources.js";

/** The worst thing that is true. @param {Store} store @param {string[]} warnings @param {Gaps | undefined} gaps */
function verdictOf({ sessions, records, skipped, other_files: others }, warnings, gaps) {
  if (sessions === 0 && records === 0 && skipped) return { tone: "bad", title: "Every file was skipped" };
  if (sessions === 0) return { tone: "unknown", title: "No sessions yet" };
  if (warnings.length > 0) return { tone: "warn", title: `${plural(warnings.length, "sign")} that a log format has moved` };
  if (skipped !== others) return { tone: "warn", title: "Some of the logs could not be read" };
  if (!gaps) return { tone: "unknown", title: "Whether the logs have gaps is not known yet" };
  if (gaps.summary.has_gaps) return { tone: "warn", title: "The week's logs have gaps" };
  if (skipped === null) return { tone: "good", title: "No sign that a log format has moved" };
  return { tone: "good", title: "Every log in a known format was read whole" };
}

/** Each tile's name, figure and note. @param {Store} store */
function tilesOf(store) {
  const ofSessions = [
    ["Sessions", count(store.sessions), "Sub-agents included"],
    ["Turns", count(store.turns), plural(store.model_calls, "model response")],
    ["Tool calls", count(store.tool_calls), `${count(store.unclassified_calls)} of no known kind`],
    [
      "Failures with no class",
      amount(store.unclassified_failure_share, "rate"),
      `${count(store.unclassified_failures)} of ${count(store.failed_calls)}`,
    ],
  ];
  // Files belong to no project, so a token that is limited to some knows nothing of them.
  if (store.bytes === null) return ofSessions;
  return [
    ...ofSessions,
    ["Skipped", count(store.skipped), `${plural(store.records ?? 0, "record")} read`],
    ["Size", megabytes(store.bytes), `From ${plural(store.files ?? 0, "file")}`],
  ];
}

/** The first page's answer on trust, in its words. @param {Gaps} gaps */
const weekOf = ({ rows, summary }) =>
  html`<p class="said">
    <strong>${weekDays(summary.week)}, all work:</strong> ${withCode(rows.map(({ text }) => text).join(" "))}
  </p>`;

/** @param {import("../registry.js").PageProps} props */
export function Page({ route, store, sources, metrics, activity }) {
  const week = route.get("week") ?? latestWeek(activity);
  /** @returns {Promise<Gaps | undefined>} */
  const load = async () => (store.sessions > 0 ? get("report/data", [["week", week]]) : undefined);
  const gaps = useAnswer(load, [week, sources]);
  const tile = (/** @type {string[]} */ [name, value, note]) =>
    html`<${Stat} label=${name} value=${value}>${note}<//>`;
  return html`<div class="stack">
    <section class="card" aria-label="Verdict">
      <${Verdict} ...${verdictOf(store, sources.warnings, gaps.data)}>
        ${store.first_at && html`<p>Logs from ${day(store.first_at)} to ${moment(store.last_at)} (${store.timezone}).</p>`}
        ${store.place && html`<p>Store: <code>${store.place}</code></p>`}
        ${store.skipped === null && html`<p>Skipped files belong to no project, so your token is not told of them.</p>`}
        ${store.other_files ? html`<p class="said">Files in no known format: ${count(store.other_files)}.</p>` : null}
        ${sources.warnings.map((warning) => html`<p class="said">${withCode(warning)}</p>`)}
        ${store.sessions > 0 && html`<${Loaded} state=${gaps} height=${40}>${weekOf}<//>`}
      <//>
    </section>
    ${store.sessions > 0 && html`<div class="tiles">${tilesOf(store).map(tile)}</div>`}
    ${store.skipped ? html`<${Skips} sources=${sources} />` : null}
    ${sources.rows.length > 0 && html`<${Sources} rows=${sources.rows} metrics=${metrics} />`}
    <p class="definition">This page follows the store: what is ingested, pushed or received shows here by itself.</p>
  </div>`;
}
