/** Kinds of call on a ring, each one's failures just outside it, and arrows to what came next. */

/** @import { Edge } from "#api" */
/** @import { Paint } from "./chart.js" */
/** @typedef {{ source: string, target: string, kind: string, isFailure: boolean, count: number }} Arrow */

import { html } from "../lib/html.js";
import { toSessions } from "../lib/links.js";
import { modelOf, useModelStyle } from "../lib/models.js";
import { navigate } from "../lib/route.js";
import { Chart, TOOLTIP, tooltipElement } from "./chart.js";

/** In the order of a turn's usual course, which keeps the heavy arrows short. */
const RING = ["plan", "list", "search", "read", "edit", "write", "shell", "end"];
/** Arrows under these shares are left out, or every node would touch every other. */
const LEAST_OF_NODE = 0.18;
const LEAST_OF_ALL = 0.02;

/** @param {{ count: number }[]} items */
const sum = (items) => items.reduce((total, item) => total + item.count, 0);

/** @param {Edge[]} edges */
function arrowsOf(edges) {
  /** @type {Map<string, Arrow>} */
  const arrows = new Map();
  for (const { kind, status, next_kind: target, count } of edges) {
    const isFailure = status === "failed";
    const source = isFailure ? `${kind} fails` : kind;
    const key = `${source}>${target}`;
    arrows.set(key, { source, target, kind, isFailure, count: count + (arrows.get(key)?.count ?? 0) });
  }
  return [...arrows.values()];
}

/**
 * @param {Arrow[]} arrows @param {boolean} isFailuresOnly @param {string} colour @param {Paint} paint
 * @returns {import("echarts").EChartsOption}
 */
function networkOption(arrows, isFailuresOnly, colour, paint) {
  const from = (/** @type {string} */ name) => sum(arrows.filter((arrow) => arrow.source === name));
  const size = (/** @type {string} */ name) =>
    name === "end" ? sum(arrows.filter((a) => a.target === name)) : from(name);
  const rank = (/** @type {string} */ kind) => (RING.includes(kind) ? RING.indexOf(kind) : RING.length);
  const kinds = [...new Set(arrows.flatMap((arrow) => [arrow.kind, arrow.target]))].sort((a, b) => rank(a) - rank(b));
  const drawn = arrows.filter(
    (arrow) =>
      arrow.source !== arrow.target &&
      (arrow.isFailure || !isFailuresOnly) &&
      (arrow.count >= LEAST_OF_NODE * from(arrow.source) || arrow.count >= LEAST_OF_ALL * sum(arrows)),
  );
  const [largest, heaviest] = [Math.max(1, ...kinds.map(size)), Math.max(1, ...drawn.map((arrow) => arrow.count))];
  // The busy kinds get most of the ring, so that their arrows have room.
  const arcs = kinds.map((kind) => 0.55 + 1.3 * Math.sqrt(size(kind) / largest));
  const arcTo = (/** @type {number} */ index) => arcs.slice(0, index).reduce((total, arc) => total + arc, 0);
  const node = (/** @type {string} */ name, /** @type {number} */ index, /** @type {boolean} */ isFailure) => {
    // A failure is turned aside, so that its arrows do not run through its own kind.
    const turn = (arcTo(index) + (arcs[index] ?? 0) * (isFailure ? 0.85 : 0.5)) / arcTo(kinds.length);
    const [angle, radius] = [2 * Math.PI * (turn - 0.5), isFailure ? 1.5 : 1];
    return {
      name,
      x: 1.15 * radius * Math.cos(angle),
      y: radius * Math.sin(angle),
      symbol: isFailure ? "diamond" : "circle",
      symbolSize: (isFailure ? 11 : 9) + 34 * Math.sqrt(size(name) / largest),
      itemStyle: { color: paint(isFailure ? "var(--bad)" : name === "end" ? "var(--faint)" : colour) },
      label: {
        position: /** @type {"top" | "bottom"} */ (Math.sin(angle) < 0 ? "top" : "bottom"),
        color: paint(isFailure ? "var(--bad)" : "var(--text)"),
      },
    };
  };
  const next = (/** @type {string} */ name) =>
    arrows
      .filter((arrow) => arrow.source === name)
      .sort((a, b) => b.count - a.count)
      .slice(0, 3);
  const tip = (/** @type {string} */ name) =>
    html`<div class="tip narrow">
      <p><strong>${name}</strong>${name !== "end" && html`<span class="muted">most often</span>`}</p>
      ${next(name).map((arrow) => html`<p>then ${arrow.target}</p>`)}
      ${name !== "end" && html`<footer>Click for the sessions</footer>`}
    </div>`;
  return {
    tooltip: { ...TOOLTIP, formatter: (hovered) => tooltipElement(tip(nodeName([hovered].flat()[0]?.data))) },
    series: {
      type: "graph",
      left: 44,
      right: 44,
      top: 32,
      bottom: 32,
      preserveAspect: true,
      edgeSymbol: ["none", "arrow"],
      label: { show: true, fontSize: 12, textBorderColor: paint("var(--surface)"), textBorderWidth: 3 },
      emphasis: { focus: "adjacency" },
      data: kinds.flatMap((kind, index) => [
        node(kind, index, false),
        ...(from(`${kind} fails`) > 0 ? [node(`${kind} fails`, index, true)] : []),
      ]),
      links: drawn.map(({ source, target, count, isFailure }) => {
        const weight = Math.sqrt(count / heaviest);
        const color = paint(isFailure ? "var(--bad)" : "var(--faint)");
        const lineStyle = { color, width: 0.5 + 5 * weight, opacity: 0.2 + 0.55 * weight, curveness: 0.16 };
        return { source, target, lineStyle, symbolSize: [0, 6 + 8 * weight] };
      }),
    },
  };
}

/** A node's name, or that of the node that an arrow leaves. @param {any} item @returns {string} */
const nodeName = (item) => item?.source ?? item?.name ?? "";

/** @param {{ edges: Edge[], isFailuresOnly: boolean }} props one model's edges */
export function NetworkGraph({ edges, isFailuresOnly }) {
  const { colour } = useModelStyle()(modelOf(edges[0] ?? {}));
  const open = (/** @type {unknown} */ item) => {
    const kind = nodeName(item).replace(" fails", "");
    if (kind !== "end") navigate(toSessions("tool_failure_rate", { model: edges[0]?.model, kind }));
  };
  return html`<div class="network">
    <${Chart}
      label="What follows each kind of call. The table view has the numbers."
      inputs=${[edges, isFailuresOnly]}
      option=${(/** @type {Paint} */ paint) => networkOption(arrowsOf(edges), isFailuresOnly, colour, paint)}
      onItem=${open}
    />
    <p class="footnote">Size is the number of calls. Rare steps, and a kind that follows itself, are in the table.</p>
  </div>`;
}
