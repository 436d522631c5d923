import { useContext, useState } from "/vendor/preact/hooks.js";
import { THIN_RULE } from "../lib/evidence.js";
import { html } from "../lib/html.js";
import { useLineStyle } from "../lib/models.js";
import { Activity } from "../lib/releases.js";
import { navigate } from "../lib/route.js";
import { Swatch } from "./model.js";

/** The API's warning that the legend gives once for a whole page. @param {string} warning */
export const isInLegend = (warning) => warning.startsWith("The agent differs");

/** More lines than this cannot be told apart. */
const MAX_LINES = 6;

export const KEY = html`<p class="key">
  <span><i class="key-band"></i>95% interval</span>
  <span title=${THIN_RULE}><i class="key-thin"></i>Thin data</span>
  <span title="The week in which it first appears in the store"
    ><i class="key-mark"></i>New model or agent version</span
  >
</p>`;

/**
 * The models to draw: those that the URL names, else the first of the `usual`.
 * @param {URLSearchParams} route @param {string[]} models busiest first
 */
export function drawnModels(route, models, usual = models) {
  const chosen = models.filter((model) => route.getAll("line").includes(model));
  return chosen.length > 0 ? chosen : usual.slice(0, MAX_LINES);
}

/**
 * One legend for all of a page's charts.
 * @param {{ models: string[], drawn: string[], by?: string, hasKey?: boolean }} props
 */
export function Legend({ models, drawn, by = "model", hasKey = true }) {
  const styleOf = useLineStyle(by, drawn);
  const agents = new Set(useContext(Activity).flatMap((row) => (drawn.includes(row.model ?? "") && row.agent) || []));
  const [isOpen, setOpen] = useState(false);
  const listed = models.filter((model) => isOpen || models.length <= MAX_LINES || drawn.includes(model));
  const toggle = (/** @type {string} */ model) =>
    navigate({ line: drawn.includes(model) ? drawn.filter((other) => other !== model) : [...drawn, model] });
  return html`<div class="legend">
    <div role="group" aria-label="Lines drawn">
      ${listed.map(
        (model) =>
          html`<button key=${model} class="chip" aria-pressed=${drawn.includes(model)} onClick=${() => toggle(model)}>
            <${Swatch} ...${styleOf(model)} /><span class="clip" title=${model}>${model}</span>
          </button>`,
      )}
      ${
        (isOpen || listed.length < models.length) &&
        html`<button class="button quiet" aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
          ${isOpen ? "List fewer" : `${models.length - listed.length} more not drawn`}
        </button>`
      }
    </div>
    ${hasKey && KEY}
    ${by === "model" && agents.size > 1 && html`<small>These models run in different agents (${[...agents].join(", ")}), which can cause a difference too.</small>`}
  </div>`;
}
