/** What is acknowledged or accepted, by incident, and the way to take it back. */

/** @import { Alert } from "#api" */
/** @import { Review } from "./review.js" */

import { withCode } from "../../lib/code.js";
import { html } from "../../lib/html.js";
import { Card } from "../../ui/card.js";
import { useSaving } from "../../ui/saving.js";
import { Loaded } from "../../ui/states.js";

/** @param {{ review: Review, id: string, what: string }} props */
function Undo({ review, id, what }) {
  const { send, isSaving, failure } = useSaving(review.change);
  const isBusy = isSaving || review.isLoading;
  if (!review.mayChange) return null;
  const undo = (/** @type {{ currentTarget: Element }} */ event) => send(event.currentTarget, "undo", { id });
  return html`<button class="button" aria-label="Undo for the ${what} ${id}" disabled=${isBusy} onClick=${undo}>Undo</button>
    ${failure}`;
}

/** @param {{ review: Review, rows: Alert[], id: string, what: string }} props */
function Entry({ review, rows, id, what }) {
  const [first] = rows;
  if (!first) return null;
  const states = [...new Set(rows.map(({ state }) => (state === "accepted" ? "Level accepted" : "Acknowledged")))];
  const filter = first.where.length > 0 && `, for ${first.where.join(" and ")}`;
  return html`<div class="noted">
    <div>
      <p>
        ${states.map((state) => html`<span class="tag">${state}</span> `)}
        <strong>${[...new Set(rows.map(({ note }) => note))].join(" · ")}</strong>
      </p>
      <p class="muted brief" title=${first.sentence}>${withCode(first.sentence)}</p>
      <small>The ${what} <code>${id}</code>, as of ${first.week}${filter}</small>
    </div>
    <${Undo} review=${review} id=${id} what=${what} />
  </div>`;
}

/** A limit is an incident of its own, under the same id. @param {Review} review @param {Alert} row */
const single = (review, row) =>
  html`<${Entry} key=${row.id} review=${review} rows=${[row]} id=${row.id} what=${row.id === row.incident ? "limit" : "finding"} />`;

/** @param {{ review: Review, only?: (row: Alert) => boolean }} props */
export function Acknowledged({ review, only = () => true }) {
  if (review.alerts.error !== undefined) return html`<div class="card"><${Loaded} state=${review.alerts} height=${80} /></div>`;
  const rows = review.alerts.data?.rows.filter((row) => row.state !== "open" && only(row)) ?? [];
  if (rows.length === 0) return null;
  const item = (/** @type {string} */ incident) => {
    const members = rows.filter((row) => row.incident === incident);
    const each = members.map((row) => single(review, row));
    if (members.length === 1) return html`<li key=${incident}>${each}</li>`;
    return html`<li key=${incident}>
      <${Entry} review=${review} rows=${members} id=${incident} what="incident" />
      <details class="folded"><summary>Its findings</summary>${each}</details>
    </li>`;
  };
  return html`<${Card} title="Acknowledged" note="Of any week. No alert is sent for these.">
    <ul class="noted-list" tabindex="-1" aria-busy=${review.alerts.isLoading}>
      ${[...new Set(rows.map((row) => row.incident))].map(item)}
    </ul>
  <//>`;
}
