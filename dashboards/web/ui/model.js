import { html } from "../lib/html.js";
import { UNKNOWN_MODEL, useModelStyle } from "../lib/models.js";

/** A model's marker, hollow for thin data. @param {import("../lib/models.js").Style & { isHollow?: boolean }} props */
export const Swatch = ({ colour, shape, isHollow }) =>
  html`<svg
    class="swatch ${isHollow ? "hollow" : ""}"
    viewBox="-1 -1 12 12"
    style=${{ color: colour }}
    aria-hidden="true"
  >
    <path d=${shape} />
  </svg>`;

/** @param {{ name: string, isHollow?: boolean }} props */
export function Model({ name, isHollow }) {
  const style = useModelStyle()(name);
  if (name === UNKNOWN_MODEL) return html`<span class="model muted"><i class="clip">${name}</i></span>`;
  return html`<span class="model" title=${name}>
    <${Swatch} ...${style} isHollow=${isHollow} /><span class="clip">${name}</span>
  </span>`;
}
