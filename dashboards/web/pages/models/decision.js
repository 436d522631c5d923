/** Whether to move from one model to another. It opens with the one sentence that `compare` gives. */

/** @import { Decision as Decided, Figures } from "#api" */

import { Changes } from "../../charts/changes.js";
import { html } from "../../lib/html.js";
import { Warnings } from "../../ui/states.js";
import { Verdict } from "../../ui/verdict.js";

/** @type {Record<Decided["verdict"], { tone: string, title: string }>} */
const CHOICES = {
  switch: { tone: "good", title: "Switch to B" },
  stay: { tone: "bad", title: "Stay with A" },
  trade_off: { tone: "warn", title: "A trade-off" },
  no_difference: { tone: "good", title: "No difference that matters" },
  inconclusive: { tone: "unknown", title: "Inconclusive" },
  withheld: { tone: "warn", title: "Verdict withheld" },
};

/** @param {{ decision: Decided, target: (row: Figures) => import("../../lib/route.js").Changes }} props */
export function Decision({ decision: { verdict, sentence, measures, also_changed: changed, gaps }, target }) {
  const withheld = measures.flatMap(({ title, withheld_for: other }) =>
    other ? `${title} differs clearly, but that may be due to ${other}.` : [],
  );
  return html`<section class="decision" aria-label="Decision">
    <${Verdict} ...${CHOICES[verdict]}><p class="said sentence">${sentence}</p><//>
    ${measures.length > 0 && html`<${Changes} label="Measures" rows=${measures} sides=${["A", "B"]} target=${target} />`}
    <${Warnings} warnings=${[...changed.map((other) => other.sentence), ...withheld, ...gaps]} />
  </section>`;
}
