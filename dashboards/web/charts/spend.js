/** Spend by week, with each model's own responses as a part of the week's bar. */

/** @import { Spend } from "#api" */
/** @import { Paint } from "./chart.js" */

import { amount } from "../lib/format.js";
import { html } from "../lib/html.js";
import { modelOf, useModelStyle } from "../lib/models.js";
import { weekDays, weekSpan } from "../lib/weeks.js";
import { Model, Swatch } from "../ui/model.js";
import { amountAxis, periodAxis } from "./axes.js";
import { Chart, TOOLTIP, tooltipElement } from "./chart.js";

/**
 * @param {object} props
 * @param {Spend[]} props.rows by week and model, the dearest first within a week
 * @param {boolean} props.hasKey nothing else nearby names the models' colours
 */
export function SpendChart({ rows, hasKey }) {
  const styleOf = useModelStyle();
  const priced = rows.filter((row) => row.week && row.usd !== null);
  const weeks = weekSpan(priced);
  if (weeks.length < 2) return null;
  const models = [...new Set(priced.map(modelOf))];
  // There are more models than colours, so one whose colour is taken bears its swatch's shape too.
  const pattern = (/** @type {string} */ model, /** @type {string} */ color) => {
    const { colour, shape } = styleOf(model);
    if (models.find((other) => styleOf(other).colour === colour) === model) return undefined;
    return { symbol: `path://${shape}`, color, dashArrayX: [[5, 3]], dashArrayY: [5, 3] };
  };
  const line = (/** @type {Spend} */ row) =>
    html`<p>
      <span class="model"><${Swatch} ...${styleOf(modelOf(row))} /><span class="clip">${modelOf(row)}</span></span>
      <strong>${amount(row.usd, "usd")}</strong>
    </p>`;
  const tip = (/** @type {string} */ week) =>
    html`<div class="tip">
      <p><strong>${weekDays(week)}</strong><span class="muted">${week}</span></p>
      ${priced.filter((row) => row.week === week).map(line)}
    </div>`;
  /** @param {Paint} paint @returns {import("echarts").EChartsOption} */
  const option = (paint) => ({
    grid: { left: 48, right: 8, top: 10, bottom: 24 },
    xAxis: periodAxis("week", weeks, paint),
    yAxis: amountAxis("usd", { splitNumber: 4 }, paint),
    tooltip: {
      ...TOOLTIP,
      trigger: "axis",
      axisPointer: { type: "shadow", z: 1 },
      formatter: (hovered) => tooltipElement(tip(weeks[[hovered].flat()[0]?.dataIndex ?? 0] ?? "")),
    },
    series: models.map((model) => ({
      type: "bar",
      stack: "spend",
      barMaxWidth: 36,
      color: paint(styleOf(model).colour),
      itemStyle: { decal: pattern(model, paint("var(--surface)")) },
      emphasis: { disabled: true },
      data: weeks.map((week) => priced.find((row) => row.week === week && modelOf(row) === model)?.usd ?? null),
    })),
  });
  const label = "Spend by week and model. The table has the numbers by either.";
  return html`<${Chart} label=${label} inputs=${[rows]} option=${option} />
    ${hasKey && html`<p class="parts-key">${models.map((name) => html`<${Model} name=${name} />`)}</p>`}`;
}
