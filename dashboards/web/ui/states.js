/** What stands in for content, or beside it: loading, failure, emptiness and the API's warnings. */

/** @import { ComponentChildren } from "preact" */

import { withCode } from "../lib/code.js";
import { html } from "../lib/html.js";
import { Icon } from "./icon.js";

/**
 * @template T
 * @param {object} props
 * @param {import("../lib/api.js").Loading<T>} props.state
 * @param {number} props.height the room to keep until the first answer, in pixels
 * @param {(data: T) => ComponentChildren} props.children
 */
export function Loaded({ state, height, children }) {
  if (state.error !== undefined) {
    return html`<div class="notice" role="alert" style=${{ minHeight: `${height}px` }}>
      <strong class="bad">This could not be loaded</strong>
      <p>${state.error}</p>
      <button class="button" onClick=${state.retry}>Try again</button>
    </div>`;
  }
  if (state.data === undefined) {
    return html`<div class="skeleton" role="status" aria-label="Loading" style=${{ height: `${height}px` }}></div>`;
  }
  return html`<div class="loaded" aria-busy=${state.isLoading}>${children(state.data)}</div>`;
}

/** @param {{ title: string, children: ComponentChildren }} props */
export const Empty = ({ title, children }) => html`<div class="notice"><strong>${title}</strong>${children}</div>`;

/**
 * @param {object} props
 * @param {string[]} props.warnings
 * @param {import("#api").Metric} [props.metric] named by its title, as on the rest of the page
 */
export const Warnings = ({ warnings, metric }) =>
  warnings.length > 0 &&
  html`<ul class="warnings" aria-label="Warnings">
    ${warnings.map(
      (text) =>
        html`<li>
          <${Icon} name="warning" /><span>${withCode(metric ? text.replace(metric.name, metric.title) : text)}</span>
        </li>`,
    )}
  </ul>`;
