/** What a weekly chart says besides its lines: the tooltip, the marks for new versions, and the weeks picked out. */

/** @import { Plot } from "./weekly.js" */

import { isExact, isThin } from "../lib/evidence.js";
import { amount, basis, interval } from "../lib/format.js";
import { html } from "../lib/html.js";
import { PERIODS } from "../lib/periods.js";
import { Swatch } from "../ui/model.js";

/** About the widest label. With less room than this, a mark leaves its name to the tooltip. */
const LABEL_PX = 130;
/** With more marks than this, each is a tick above the plot. */
const MOST_LINES = 6;

/** @param {Plot & { index: number }} props */
export function WeekTip({ period, weeks, index, lines, metric, news }) {
  const week = weeks[index] ?? "";
  const present = lines.flatMap(({ name, style, points }) =>
    points[index] ? [{ name, style, point: points[index] }] : [],
  );
  return html`<div class="tip">
    <p><strong>${PERIODS[period].title(week)}</strong><span class="muted">${week}</span></p>
    ${news.has(week) && html`<p class="news">New: ${news.get(week)?.join(", ")}</p>`}
    ${present
      .sort((a, b) => b.point.value - a.point.value)
      .map(
        ({ name, style, point }) =>
          html`<p>
              <span class="model"
                ><${Swatch} ...${style} isHollow=${isThin(point)} /><span class="clip">${name}</span></span
              >
              <strong>${amount(point.value, metric.unit)}</strong>
            </p>
            <small>${!isExact(point) && `${interval(point, metric.unit)} · `}${basis(point, metric)}</small>`,
      )}
    <footer>${present.length > 0 ? "Click a point for its sessions" : `No data this ${period}`}</footer>
  </div>`;
}

/** @param {Plot} plot @param {import("./chart.js").Paint} paint @returns {import("echarts").CustomSeriesOption} */
export function marks({ weeks, news, shaded: [first, last] = [] }, paint) {
  const [faint, muted, tint] = ["var(--faint)", "var(--muted)", "var(--accent)"].map(paint);
  return {
    type: "custom",
    silent: true,
    z: 1,
    data: weeks.map((_, index) => [index, 0]),
    renderItem: ({ dataIndex: index, coordSys }, { coord }) => {
      const {
        x: left,
        y,
        width,
        height,
      } = /** @type {Record<"x" | "y" | "width" | "height", number>} */ (Object(coordSys));
      const [week, [x = 0], step] = [weeks[index] ?? "", coord([index, 0]), width / weeks.length];
      /** @type {any[]} */
      const children = [];
      if (first && last && week >= first && week <= last) {
        children.push({
          type: "rect",
          shape: { x: x - step / 2, y, width: step, height },
          style: { fill: tint, opacity: 0.07 },
        });
      }
      const [name, ...others] = news.get(week) ?? [];
      if (name) {
        const isTick = news.size > MOST_LINES;
        const style = { stroke: faint, lineDash: isTick ? undefined : [3, 3], opacity: 0.8 };
        children.push({
          type: "line",
          shape: { x1: x, x2: x, y1: y - (isTick ? 12 : 3), y2: isTick ? y - 6 : y + height },
          style,
        });
        const isCrowded = weeks.some(
          (other, at) => at !== index && news.has(other) && Math.abs(at - index) * step < LABEL_PX,
        );
        const text = isCrowded || isTick ? "" : `${name}${others.length > 0 ? ` +${others.length}` : ""}`;
        const middle = Math.max(left + LABEL_PX / 2, Math.min(x, left + width - LABEL_PX / 2 + 8));
        const label = {
          text,
          x: middle,
          y: y - 17,
          align: "center",
          fill: muted,
          fontSize: 10.5,
          fontFamily: getComputedStyle(document.body).fontFamily,
          width: LABEL_PX,
          overflow: "truncate",
        };
        children.push({ type: "text", style: label });
      }
      return { type: "group", children };
    },
  };
}
