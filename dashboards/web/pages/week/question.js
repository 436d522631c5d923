/** The frame of one of the first screen's questions. It keeps its size, so no answer moves another when it comes. */

/** @import { ComponentChildren } from "preact" */

import { withCode } from "../../lib/code.js";
import { html } from "../../lib/html.js";

/** The room that an answer is given until it comes, in pixels. */
export const ANSWER_PX = 200;

/** @param {{ label: string, title: string, control?: ComponentChildren, children: ComponentChildren }} props */
export const Question = ({ label, title, control, children }) =>
  html`<section class="card question" aria-label=${label}>
    <header>
      <h2>${title}</h2>
      <div class="controls">${control}</div>
    </header>
    <div class="answer">${children}</div>
  </section>`;

/** A line of the report, with its first sentence as the short answer. @param {{ text: string, tone?: string }} props */
export function Lead({ text, tone }) {
  const [first = "", ...rest] = text.split(/(?<=\.) /);
  return html`<p class="lead" data-tone=${tone}>${withCode(first)}</p>
    ${rest.length > 0 && html`<p>${withCode(rest.join(" "))}</p>`}`;
}
