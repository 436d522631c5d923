/** One metric by week, or by day or month: a line and an interval band per model, or per any other group. */

/** @import { Estimate, Metric } from "#api" */
/** @import { CustomSeriesOption, ECharts, EChartsOption, LineSeriesOption } from "echarts" */
/** @import { Period } from "../lib/periods.js" */
/** @import { Paint } from "./chart.js" */
/** @typedef {Estimate & { value: number }} Point */
/** @typedef {{ name: string, style: import("../lib/models.js").Style, points: (Point | undefined)[] }} Line */
/** @typedef {{ metric: Metric, lines: Line[], period: Period, weeks: string[], news: Map<string, string[]>, shaded?: string[] }} Plot */

import { useContext } from "/vendor/preact/hooks.js";
import { isThin } from "../lib/evidence.js";
import { html } from "../lib/html.js";
import { toSessions } from "../lib/links.js";
import { groupsOf } from "../lib/metrics.js";
import { lineOf, useLineStyle } from "../lib/models.js";
import { PERIODS } from "../lib/periods.js";
import { Activity, releases } from "../lib/releases.js";
import { navigate } from "../lib/route.js";
import { amountAxis, periodAxis } from "./axes.js";
import { Chart, TOOLTIP, tooltipElement } from "./chart.js";
import { valueScale } from "./scale.js";
import { marks, WeekTip } from "./week-notes.js";

/** How far from a point a click still reaches it: about a fingertip. */
const REACH_PX = 24;

/**
 * The band between solid neighbours. Any other point gets a bar of its own, so nothing is drawn across a gap.
 * @param {Line} line @param {Paint} paint
 * @returns {CustomSeriesOption}
 */
function band({ points, style }, paint) {
  const fill = paint(style.colour);
  const solid = points.map((point) => (point && !isThin(point) ? point : undefined));
  return {
    type: "custom",
    clip: true,
    silent: true,
    data: points.map((point, index) => [index, point?.value ?? 0]),
    renderItem: ({ dataIndex: index }, { coord }) => {
      const [point, next] = [points[index], solid[index + 1]];
      if (!point || point.low === null || point.high === null) return null;
      const edge = [coord([index, point.low]), coord([index, point.high])];
      if (solid[index] && next) {
        const corners = [...edge, coord([index + 1, next.high ?? NaN]), coord([index + 1, next.low ?? NaN])];
        return { type: "polygon", shape: { points: corners }, style: { fill, opacity: 0.11 } };
      }
      if (solid[index] && solid[index - 1]) return null;
      const [lineWidth, opacity] = solid[index] ? [7, 0.22] : [1.5, 0.18];
      return { type: "polyline", shape: { points: edge }, style: { stroke: fill, lineWidth, opacity } };
    },
  };
}

/**
 * A faint dashed line through all points, under a solid one through those that are not thin.
 * @param {Line} line @param {Paint} paint
 * @returns {LineSeriesOption[]}
 */
function strokes({ points, style }, paint) {
  const color = paint(style.colour);
  const hollow = { color: paint("var(--surface)"), borderColor: color, borderWidth: 1.25 };
  /** @type {LineSeriesOption} */
  const shared = {
    type: "line",
    color,
    symbol: `path://${style.shape}`,
    symbolSize: 6,
    showAllSymbol: true,
    silent: true,
  };
  return [
    {
      ...shared,
      z: 3,
      itemStyle: hollow,
      emphasis: { disabled: true },
      lineStyle: { color, width: 1, type: [3, 3], opacity: 0.7 },
      data: points.map((point) =>
        point && !isThin(point) ? { value: point.value, symbol: "none" } : (point?.value ?? null),
      ),
    },
    {
      ...shared,
      z: 4,
      lineStyle: { width: 1.75 },
      data: points.map((point) => (point && !isThin(point) ? point.value : null)),
    },
  ];
}

/** @param {Plot} plot @param {Paint} paint @returns {EChartsOption} */
function weeklyOption(plot, paint) {
  const { lines, period, weeks, metric } = plot;
  const points = lines.flatMap((line) => line.points.flatMap((point) => point ?? []));
  return {
    grid: { left: 42, right: 8, top: 20, bottom: 24 },
    xAxis: periodAxis(period, weeks, paint),
    yAxis: amountAxis(metric.unit, valueScale(points, metric.unit), paint),
    tooltip: {
      ...TOOLTIP,
      trigger: "axis",
      axisPointer: { z: 1, lineStyle: { color: paint("var(--line-strong)"), type: "solid" } },
      formatter: (hovered) => {
        const index = [hovered].flat()[0]?.dataIndex ?? 0;
        return tooltipElement(html`<${WeekTip} index=${index} ...${plot} />`);
      },
    },
    series: [marks(plot, paint), ...lines.flatMap((line) => [band(line, paint), ...strokes(line, paint)])],
  };
}

/** @param {Line[]} lines @param {ECharts} chart @param {number} x @param {number} y */
function nearestPoint(lines, chart, x, y) {
  let nearest;
  let reach = REACH_PX;
  for (const [index, point] of lines.flatMap((line) => [...line.points.entries()])) {
    if (!point) continue;
    const [left = NaN, top = NaN] = chart.convertToPixel("grid", [index, point.value]);
    const distance = Math.hypot(left - x, top - y);
    if (distance < reach) [nearest, reach] = [point, distance];
  }
  return nearest;
}

/**
 * @param {object} props
 * @param {Metric} props.metric
 * @param {Estimate[]} props.rows by the period, and by `by` if there is one
 * @param {Period} [props.period]
 * @param {string} [props.by]
 * @param {string[]} [props.names] the lines to draw
 * @param {Record<string, string | undefined>} [props.within] what selected the rows, besides the filter bar
 * @param {[string, string]} [props.shaded] the first and last week to pick out
 */
export function WeeklyChart({ metric, rows, period = "week", by, names = [metric.title], within, shaded }) {
  const styleOf = useLineStyle(by, names);
  const news = releases(useContext(Activity), by === "model" ? names : null);
  const known = rows.filter(/** @returns {row is Point} */ (row) => row.value !== null);
  const weeks = PERIODS[period].span(rows.filter((row) => !by || names.includes(lineOf(row, by))));
  const lines = names.map((name) => {
    const byWeek = new Map(known.filter((row) => !by || lineOf(row, by) === name).map((row) => [row[period], row]));
    return { name, style: styleOf(name), points: weeks.map((week) => byWeek.get(week)) };
  });
  const onPick = (/** @type {Point} */ point) =>
    navigate(toSessions(metric.name, { ...within, ...groupsOf(point, by ? [period, by] : [period]) }));
  return html`<${Chart}
    label=${`${metric.title} by ${period}. The table has the numbers.`}
    inputs=${[rows, JSON.stringify([names, shaded])]}
    option=${(/** @type {Paint} */ paint) => weeklyOption({ metric, lines, period, weeks, news, shaded }, paint)}
    actionAt=${(/** @type {ECharts} */ chart, /** @type {number} */ x, /** @type {number} */ y) => {
      const point = nearestPoint(lines, chart, x, y);
      return point && (() => onPick(point));
    }}
  />`;
}
