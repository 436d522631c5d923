/** @import { Answer, Estimate, Finding, Metric } from "#api" */

import { WeeklyChart } from "../../charts/weekly.js";
import { api, useAnswer } from "../../lib/api.js";
import { compared, subject } from "../../lib/findings.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { modelOf } from "../../lib/models.js";
import { link } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { drawnModels, Legend } from "../../ui/legend.js";
import { Empty, Loaded } from "../../ui/states.js";

/**
 * @param {object} props
 * @param {URLSearchParams} props.route
 * @param {Metric} props.metric
 * @param {Finding} props.row
 * @param {import("../../lib/api.js").Query} props.scope
 * @param {string[]} props.models
 * @param {string[]} props.concerned those of the models that are drawn at first
 * @param {[string, string]} props.shaded
 */
export function History({ route, metric, row, scope, models, concerned, shaded }) {
  const load = () =>
    api.metric(metric.name, ["week", "model"], row.kind ? [["where", `kind=${row.kind}`], ...scope] : scope);
  const state = useAnswer(load, [row.id, scope]);
  const chart = (/** @type {Answer<Estimate>} */ { rows }) => {
    const present = models.filter((model) => rows.some((point) => modelOf(point) === model && point.value !== null));
    if (present.length === 0) return html`<${Empty} title="Nothing to measure" />`;
    const usual = present.filter((model) => concerned.includes(model));
    const drawn = drawnModels(route, present, usual.length > 0 ? usual : present);
    return html`<div class="tall stack">
      <${WeeklyChart}
        metric=${metric}
        rows=${rows}
        by="model"
        names=${drawn}
        shaded=${shaded}
        within=${{ kind: row.kind ?? undefined }}
      />
      <${Legend} models=${present} drawn=${drawn} hasKey=${false} />
    </div>`;
  };
  const explore = html`<a class="text-button" ...${link(toPage("explore", { metric: metric.name }))}
    >Explore this metric</a
  >`;
  const what = compared(row).isTypical ? "as weekly means" : "by week";
  const note = `${subject(row)} ${what}, with 95% intervals. The ${row.since ? "flagged" : "tested"} weeks are shaded.`;
  return html`<${Card} title=${row.since ? "When it began" : "Its history"} note=${note} control=${explore}>
    <${Loaded} state=${state} height=${320}>${chart}<//>
  <//>`;
}
