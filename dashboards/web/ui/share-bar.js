import { html } from "../lib/html.js";

/** It only repeats the figure beside it. @param {{ value: number, top: number }} props `top` fills the bar. */
export const ShareBar = ({ value, top }) =>
  html`<span class="estimate-bar" aria-hidden="true"><b style=${{ width: `${(100 * value) / (top || 1)}%` }}></b></span>`;
