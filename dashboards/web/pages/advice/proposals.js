/** The ranked advice, beside the block to paste and the log of decisions. */

/** @import { Answer } from "#api" */
/** @import { Advice, Decide, Decisions } from "../../../types/advice.js" */

import { useRef, useState } from "/vendor/preact/hooks.js";
import { useAllows } from "../../lib/access.js";
import { get, post, useAnswer } from "../../lib/api.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card } from "../../ui/card.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Block } from "./block.js";
import { Item } from "./item.js";
import { Log } from "./log.js";

const DONE = { adopt: "Adopted.", dismiss: "Dismissed.", reopen: "Reopened." };

/** The button below the list says the same. @param {string} warning */
const isOfLimit = (warning) => warning.startsWith("These are the first");

/** @param {{ scope: import("../../lib/api.js").Query }} props */
export function Proposals({ scope }) {
  const [more, setMore] = useState(/** @type {Record<string, string>} */ ({}));
  const state = useAnswer(() => get("advice", [...Object.entries(more), ...scope]), [more, scope]);
  const [news, setNews] = useState("");
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  const mayDecide = useAllows("whole store");
  /** @type {Decide} */
  const decide = async (action, body) => {
    setNews("");
    await post(`advice/${action}`, body);
    setNews(DONE[action]);
    state.retry();
    // The button that had the focus goes with its row.
    list.current?.focus({ preventScroll: true });
  };
  const button = (/** @type {number} */ shown, /** @type {Decisions} */ { total_rows: total, crowded_out: alike }) => {
    const [label, asked] =
      total > shown
        ? [`Show all ${count(total)}`, { ...more, limit: String(total) }]
        : [alike > 0 && `Show ${count(alike)} more of the same sorts`, { all: "true", limit: String(total + alike) }];
    return label && html`<button class="text-button table-more" onClick=${() => setMore(asked)}>${label}</button>`;
  };
  const view = (/** @type {Answer<Advice, Decisions>} */ { rows, summary, warnings }) => {
    const item = (/** @type {Advice} */ row) =>
      html`<${Item} key=${row.id} row=${row} decide=${mayDecide ? decide : undefined} />`;
    return html`<div class="pair uneven unstretched" inert=${state.isLoading}>
      <${Card}
        title="Proposals"
        note="The dearest first. Their costs are estimates and can overlap, so do not add them up."
      >
        ${
          rows.length > 0
            ? html`<ol class="advice-list">
                ${rows.map(item)}
              </ol>`
            : html`<${Empty} title="Nothing to advise"><p>No correction or failure that is still open recurs here.</p><//>`
        }
        ${button(rows.length, summary)}
        <${Warnings} warnings=${warnings.filter((text) => !isOfLimit(text))} />
      <//>
      <div class="stack">
        <${Log} decisions=${summary} decide=${mayDecide ? decide : undefined} />
        ${rows.length > 0 && html`<${Block} text=${summary.markdown} />`}
      </div>
    </div>`;
  };
  return html`<div tabindex="-1" ref=${list}>
    <p class="unseen" role="status">${news}</p>
    <${Loaded} state=${state} height=${480}>${view}<//>
  </div>`;
}
