/** The axes of a chart of amounts over time. */

/** @import { XAXisComponentOption, YAXisComponentOption } from "echarts" */
/** @import { Paint } from "./chart.js" */

import { tick } from "../lib/format.js";
import { isLong, PERIODS } from "../lib/periods.js";

/** @param {Paint} paint */
const labels = (paint) => ({ color: paint("var(--muted)"), fontSize: 11 });

/** @param {import("../lib/periods.js").Period} period @param {string[]} names @param {Paint} paint @returns {XAXisComponentOption} */
export const periodAxis = (period, names, paint) => ({
  type: "category",
  data: names,
  axisTick: { show: false },
  axisLine: { lineStyle: { color: paint("var(--line-strong)") } },
  axisLabel: {
    ...labels(paint),
    hideOverlap: true,
    formatter: (name) => `  ${PERIODS[period].tick(name, isLong(names))}  `,
  },
});

/**
 * @param {string} unit
 * @param {{ min?: number, max?: number, interval?: number, splitNumber?: number }} scale
 * @param {Paint} paint
 * @returns {YAXisComponentOption}
 */
export const amountAxis = (unit, scale, paint) => ({
  ...scale,
  type: "value",
  axisLabel: { ...labels(paint), formatter: (value) => tick(value, unit) },
  splitLine: { lineStyle: { color: paint("var(--line)") } },
});
