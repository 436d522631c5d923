/** The ranked advice, beside the block to paste and the log of decisions. */

/** @import { Answer } from "#api" */
/** @import { Advice, Decisions } from "../../../types/advice.js" */
/** @import { Decide } from "./decide.js" */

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

/** Each request mines the whole store, so one brings more rows than are shown at first. */
const LOADED = 200;
const STEP = 10;
const DONE = { adopt: "Adopted.", dismiss: "Dismissed.", reopen: "Reopened." };

/** @param {{ scope: import("../../lib/api.js").Query }} props */
export function Proposals({ scope }) {
  const state = useAnswer(() => get("advice", [["limit", String(LOADED)], ...scope]), [scope]);
  const [shown, setShown] = useState(STEP);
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
  const view = (/** @type {Answer<Advice, Decisions>} */ { rows, summary, warnings }) => {
    const listed = rows.slice(0, shown);
    const rest = rows.length - listed.length;
    const item = (/** @type {Advice} */ row) =>
      html`<${Item} key=${row.id} row=${row} decide=${mayDecide ? decide : undefined} />`;
    return html`<div class="pair uneven advice" inert=${state.isLoading}>
      <${Card}
        title="Proposals"
        note="The dearest first. Their costs are estimates and can overlap, so do not add them up."
      >
        ${
          rows.length > 0
            ? html`<ol class="advice-list">
                ${listed.map(item)}
              </ol>`
            : html`<${Empty} title="Nothing to advise"><p>No correction or failure that is still open recurs here.</p><//>`
        }
        ${
          rest > 0 &&
          html`<button class="text-button table-more" onClick=${() => setShown(shown + STEP)}>
            ${rest > STEP ? `Show ${STEP} more of ${count(rest)}` : `Show ${rest} more`}
          </button>`
        }
        <${Warnings} warnings=${warnings} />
      <//>
      <div class="stack">
        <${Log} decisions=${summary} decide=${mayDecide ? decide : undefined} />
        ${rows.length > 0 && html`<${Block} rows=${listed} />`}
      </div>
    </div>`;
  };
  return html`<div tabindex="-1" ref=${list}>
    <p class="unseen" role="status">${news}</p>
    <${Loaded} state=${state} height=${480}>${view}<//>
  </div>`;
}
