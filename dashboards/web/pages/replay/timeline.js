/** A whole session in one strip: its turns, the input of each response, the time of each call, and its troubles. */

/** @import { Entry } from "./outline.js" */

import { useMemo } from "/vendor/preact/hooks.js";
import { clock } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { elapsed, tokens } from "../../lib/units.js";

/** More steps than this share bars, each of which shows the largest. */
const MAX_BARS = 240;
const TONES = ["bad", "warn"];

/** @param {Entry[]} entries */
function lanesOf(entries) {
  const size = Math.ceil(entries.length / MAX_BARS);
  const bins = Array.from({ length: Math.ceil(entries.length / size) }, (_, at) =>
    entries.slice(at * size, (at + 1) * size),
  );
  const bar = (/** @type {number} */ at, /** @type {number} */ height) =>
    height > 0 ? `M${(at + 0.1) * size} 1h${0.8 * size}v${-Math.max(height, 0.04)}h${-0.8 * size}Z` : "";
  // A total is no response, and would dwarf them all.
  const lane = (/** @type {"input_tokens" | "duration_ms"} */ name) => {
    const values = bins.map((bin) => Math.max(...bin.map(({ step }) => (step.step === "total" ? -1 : (step[name] ?? -1)))));
    const peak = Math.max(...values);
    return {
      peak: peak < 0 ? null : peak,
      path: values.map((value, at) => bar(at, value / Math.max(peak, 1))).join(""),
    };
  };
  const toneOf = (/** @type {Entry[]} */ bin) =>
    TONES.find((tone) => bin.some(({ marks }) => marks.some((mark) => mark.tone === tone)));
  return {
    input: lane("input_tokens"),
    time: lane("duration_ms"),
    marks: TONES.map((tone) => ({ tone, path: bins.map((bin, at) => bar(at, Number(toneOf(bin) === tone))).join("") })),
    turns: entries.flatMap(({ opensTurn, index }) => (opensTurn && index > 0 ? `M${index} 0v1` : [])).join(""),
  };
}

/** The steps lie evenly, since a session's pauses can be days long. @param {{ entries: Entry[], chosen: Entry, onPick: (entry: Entry) => void }} props */
export function Timeline({ entries, chosen, onPick }) {
  const { input, time, marks, turns } = useMemo(() => lanesOf(entries), [entries]);
  const pick = (/** @type {PointerEvent & { currentTarget: Element }} */ event) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const entry = entries[Math.floor(((event.clientX - left) / width) * entries.length)];
    if (entry && event.buttons === 1) onPick(entry);
  };
  const lane = (/** @type {string} */ name, /** @type {unknown} */ paths) =>
    html`<svg class=${name} viewBox="0 0 ${entries.length} 1" preserveAspectRatio="none">${paths}</svg>`;
  const peak = (/** @type {number | null} */ value, /** @type {(value: number) => string} */ show) =>
    html`<span>${value === null ? "not logged" : `up to ${show(value)}`}</span>`;
  const [start, end] = [entries[0]?.step.started_at, entries.at(-1)?.step.started_at];
  return html`<div class="timeline" role="img" aria-label="Timeline of the steps listed below">
    <div class="lane-names">
      <small>Input tokens ${peak(input.peak, tokens)}</small>
      <small>Call time ${peak(time.peak, elapsed)}</small>
      <small>Trouble</small>
    </div>
    <div class="lanes" onPointerDown=${pick} onPointerMove=${pick}>
      ${lane("turn-lines", html`<path d=${turns} />`)} ${lane("input", html`<path d=${input.path} />`)}
      ${lane("time", html`<path d=${time.path} />`)}
      ${lane(
        "troubles",
        marks.map(({ tone, path }) => html`<path class=${tone} d=${path} />`),
      )}
      <i style=${{ left: `${(100 * (chosen.index + 0.5)) / entries.length}%` }}></i>
    </div>
    <small class="ends"><span>${start && clock(start)}</span><span>${end && clock(end)}</span></small>
  </div>`;
}
