import { count } from "../lib/format.js";
import { html } from "../lib/html.js";
import { navigate } from "../lib/route.js";

/**
 * One of the parts that a list can be narrowed to.
 * @param {{ name: string, total?: number, isOn: boolean, changes: import("../lib/route.js").Changes }} props
 */
export const Choice = ({ name, total, isOn, changes }) =>
  html`<button class="choice" aria-pressed=${isOn} disabled=${total === 0 && !isOn} onClick=${() => navigate(changes)}>
    ${name}${total !== undefined && html`<span>${count(total)}</span>`}
  </button>`;
