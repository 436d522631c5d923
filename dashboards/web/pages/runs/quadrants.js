/** A run's trials by outcome and by tokens, with the two odd corners listed. */

/** @import { Answer } from "#api" */
/** @import { Quadrant, Trial } from "#work" */
/** @import { Paint } from "../../charts/chart.js" */
/** @typedef {Answer<Trial, Record<Quadrant, number>>} Placed */

import { Chart, TOOLTIP, tooltipElement } from "../../charts/chart.js";
import { get, useAnswer } from "../../lib/api.js";
import { count, times } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link, navigate } from "../../lib/route.js";
import { tokens } from "../../lib/units.js";
import { Card } from "../../ui/card.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";

/** @type {Record<Quadrant, string>} */
const NAMES = {
  efficient_pass: "Efficient pass",
  wasteful_pass: "Wasteful pass",
  quick_fail: "Quick fail",
  costly_fail: "Costly fail",
};
const MAX_DOUBLINGS = 5;
const REACH_PX = 12;
/** Its multiples spread evenly and never repeat, so that trials of like size do not hide each other. */
const GOLDEN = 0.618034;

/** @param {Trial} trial */
const isPass = (trial) => trial.quadrant.endsWith("pass");
/** @param {Trial} trial */
const ratioOf = ({ ratio }) => (ratio === null ? "no ratio" : times(ratio));

/** @param {Trial} trial */
const tip = (trial) =>
  html`<div class="tip">
    <strong>${trial.case_id ?? trial.session_id}</strong>
    <p><span>${NAMES[trial.quadrant]}</span><strong>${ratioOf(trial)}</strong></p>
    <p><span class="muted">Tokens</span>${tokens(trial.total_tokens)}</p>
    <p>
      <span class="muted">Median of ${trial.against === "own_run" ? "this run" : "the case in other runs"}</span
      >${tokens(trial.median_tokens)}
    </p>
    <footer>Click to replay</footer>
  </div>`;

/** @param {Placed} props */
function Plot({ rows, summary }) {
  const doublings = (/** @type {Trial} */ { ratio }) =>
    Math.max(-MAX_DOUBLINGS, Math.min(MAX_DOUBLINGS, Math.log2(ratio ?? 1)));
  const end = Math.ceil(rows.reduce((most, trial) => Math.max(most, Math.abs(doublings(trial))), 1));
  const points = rows.map((trial, at) => [
    doublings(trial),
    (isPass(trial) ? 1 : -1) * (0.12 + 0.62 * ((at * GOLDEN) % 1)),
  ]);
  /** @type {(paint: Paint) => import("echarts").EChartsOption} */
  const option = (paint) => {
    const [muted, line] = [paint("var(--muted)"), paint("var(--line-strong)")];
    const [passed, failed] = [paint("var(--good)"), paint("var(--failed)")];
    const corner = (/** @type {Quadrant} */ name, /** @type {object} */ place) => ({
      type: "text",
      silent: true,
      ...place,
      style: {
        text: `${NAMES[name]}  ${count(summary[name])}`,
        fill: muted,
        fontSize: 12,
        fontFamily: getComputedStyle(document.body).fontFamily,
      },
    });
    return {
      grid: {
        left: 24,
        right: 24,
        top: 4,
        bottom: 44,
        show: true,
        borderColor: paint("var(--line)"),
        outerBoundsMode: "none",
      },
      xAxis: {
        min: -end,
        max: end,
        interval: end > 3 ? end / 2 : 1,
        name: "Tokens, as a multiple of the median",
        nameLocation: "middle",
        nameGap: 28,
        nameTextStyle: { color: muted },
        axisLine: { lineStyle: { color: line } },
        axisTick: { show: false },
        splitLine: { show: false },
        axisLabel: {
          color: muted,
          formatter: (/** @type {number} */ value) => `${Number((2 ** value).toPrecision(2))}×`,
        },
      },
      yAxis: {
        min: -1,
        max: 1,
        axisLine: { lineStyle: { color: line } },
        axisTick: { show: false },
        axisLabel: { show: false },
        splitLine: { show: false },
      },
      graphic: [
        corner("efficient_pass", { left: 34, top: 14 }),
        corner("wasteful_pass", { right: 34, top: 14 }),
        corner("quick_fail", { left: 34, bottom: 54 }),
        corner("costly_fail", { right: 34, bottom: 54 }),
      ],
      tooltip: {
        ...TOOLTIP,
        formatter: (/** @type {any} */ { dataIndex }) => tooltipElement(rows[dataIndex] && tip(rows[dataIndex])),
      },
      series: {
        type: "scatter",
        symbolSize: rows.length > 200 ? 7 : 10,
        data: rows.map((trial, at) => ({
          value: points[at],
          symbol: isPass(trial) ? "circle" : "diamond",
          itemStyle: { color: isPass(trial) ? passed : failed, opacity: 0.85 },
        })),
      },
    };
  };
  const actionAt = (
    /** @type {import("echarts").ECharts} */ chart,
    /** @type {number} */ x,
    /** @type {number} */ y,
  ) => {
    let [nearest, reach] = [-1, REACH_PX];
    for (const [at, point] of points.entries()) {
      const [left = NaN, top = NaN] = chart.convertToPixel("grid", point);
      const distance = Math.hypot(left - x, top - y);
      if (distance < reach) [nearest, reach] = [at, distance];
    }
    const trial = rows[nearest];
    return trial && (() => navigate(toReplay(trial.session_id)));
  };
  return html`<${Chart} label="Trials by outcome and tokens" option=${option} inputs=${[rows]} actionAt=${actionAt} />`;
}

/** @param {Placed & { title: string, name: Quadrant }} props */
function Corner({ title, name, rows: all, summary }) {
  const rows = all.filter(({ quadrant }) => quadrant === name);
  const row = (/** @type {Trial} */ trial) =>
    html`<a ...${link(toReplay(trial.session_id))}>
      <span class="clip">${trial.case_id ?? trial.session_id}</span>
      ${!isPass(trial) && trial.is_checked === false && html`<span class="tag warn">Unchecked</span>`}
      <span class="number muted">${ratioOf(trial)}</span>
    </a>`;
  return html`<h3>${title} <span class="muted">${count(summary[name])}</span></h3>
    <div class="case-links">${rows.length > 0 ? rows.map(row) : html`<small>None.</small>`}</div>`;
}

/** @param {{ run: string }} props */
export function Quadrants({ run }) {
  const state = useAnswer(() => get(`runs/${encodeURIComponent(run)}/quadrants`), [run]);
  const body = (/** @type {Placed} */ { rows, summary, warnings }) => html`
    ${
      rows.length > 0
        ? html`<div class="quadrants">
            <${Plot} rows=${rows} summary=${summary} />
            <div>
              <${Corner} title="Passed wastefully" name="wasteful_pass" rows=${rows} summary=${summary} />
              <${Corner} title="Failed quickly" name="quick_fail" rows=${rows} summary=${summary} />
            </div>
          </div>`
        : html`<${Empty} title="No trial to place"><p>A trial needs both a verdict and a token count.</p><//>`
    }
    <${Warnings} warnings=${warnings} />
  `;
  return html`<${Card}
    title="Outcome against tokens"
    note="Each trial against the median of its case in other runs, or else of this run. Height within a half means nothing."
  >
    <${Loaded} state=${state} height=${340}>${body}<//>
  <//>`;
}
