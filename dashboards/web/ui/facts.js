/** Named values, in a line or as a tile. */

/** @import { ComponentChildren } from "preact" */

import { html } from "../lib/html.js";

/** A fact without a value is left out. @param {{ facts: Record<string, ComponentChildren> }} props */
export const Facts = ({ facts }) =>
  html`<dl class="fact-list">
    ${Object.entries(facts).map(
      ([name, value]) =>
        value &&
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;

/** @param {{ label: string, value: ComponentChildren, children?: ComponentChildren }} props */
export const Stat = ({ label, value, children }) =>
  html`<div class="card tile">
    <span class="clip">${label}</span>
    <p class="figure">${value}</p>
    <small>${children}</small>
  </div>`;
