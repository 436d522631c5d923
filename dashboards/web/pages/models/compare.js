/** Any two values of one grouping, on every metric, under the weekly scan's rules. */

/** @import { Answer, Figures, Slices } from "#api" */
/** @import { Query } from "../../lib/api.js" */

import { Changes } from "../../charts/changes.js";
import { useGroupings } from "../../lib/access.js";
import { api, useAnswer } from "../../lib/api.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toSessions } from "../../lib/links.js";
import { groupOf } from "../../lib/metrics.js";
import { busiest } from "../../lib/models.js";
import { navigate } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { Icon } from "../../ui/icon.js";
import { Select } from "../../ui/select.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Decision } from "./decision.js";

const GROUPINGS = [
  "model",
  "agent",
  "agent_version",
  "effort",
  "project",
  "branch",
  "team",
  "user",
  "task_type",
  "week",
  "run",
  "tag",
];

/** @param {{ by: string, from: string, to: string, scope: Query }} props */
function Differences({ by, from, to, scope }) {
  const state = useAnswer(() => api.compare(`${by}=${from}`, `${by}=${to}`, scope), [by, from, to, scope]);
  const target = (/** @type {Figures} */ row) => ({
    ...toSessions(row.metric, { [by]: to, kind: row.kind ?? undefined }),
    [by]: null,
  });
  const body = (/** @type {Answer<Figures, Slices>} */ { rows, summary: { matched_on: alike, decision }, warnings }) => {
    // A verdict that the decision withholds must not come back in the table of all metrics.
    const asDecided = (/** @type {Figures} */ row) => ({
      ...row,
      ...decision?.measures.find(({ metric, kind }) => metric === row.metric && kind === row.kind),
    });
    const table = html`
      ${
        rows.length > 0
          ? html`<${Changes} rows=${rows.map(asDecided)} sides=${["A", "B"]} target=${target} first=${12} />`
          : html`<${Empty} title="Nothing to compare" />`
      }
      ${alike.length > 0 && html`<p class="footnote">Like work here: the same ${new Intl.ListFormat("en-GB").format(alike).replaceAll("_", " ")}.</p>`}
      <${Warnings} warnings=${warnings} />
    `;
    if (!decision) return table;
    return html`<${Decision} decision=${decision} target=${target} />
      <details class="folded">
        <summary>Every metric, worst first</summary>
        ${table}
      </details>`;
  };
  return html`<${Loaded} state=${state} height=${380}>${body}<//>`;
}

/** The values to choose from, and the baseline, which only `ratios` can tell unless one is named. @param {string} by @param {Query} scope @param {string | null} named */
async function choices(by, scope, named) {
  const [{ rows }, baseline] = await Promise.all([
    api.activity([by], scope),
    by === "model" ? (named ?? api.ratios(null, scope).then(({ summary }) => summary.baseline)) : null,
  ]);
  const known = rows.filter((row) => groupOf(row, by) !== null);
  return { values: busiest(known, by), baseline };
}

/** @param {{ route: URLSearchParams, by: string, scope: Query, named: string | null }} props */
function Sides({ route, by, scope, named }) {
  const state = useAnswer(() => choices(by, scope, named), [scope, named]);
  const body = (/** @type {Awaited<ReturnType<typeof choices>>} */ { values, baseline }) => {
    const usual = by === "week" ? values.toSorted().slice(-2) : values;
    const from = route.get("from") ?? usual.find((value) => value === baseline) ?? usual[0];
    const to = route.get("to") ?? [route.get(by), ...usual].find((value) => value && value !== from && values.includes(value));
    if (!from || !to)
      return html`<${Empty} title="Nothing to compare"><p>This grouping has fewer than two values here.</p><//>`;
    const side = (
      /** @type {string} */ label,
      /** @type {"from" | "to"} */ key,
      /** @type {string} */ value,
      /** @type {string} */ other,
    ) =>
      html`<${Select}
        label=${label}
        value=${value}
        options=${values.filter((one) => one !== other).sort()}
        onChange=${(/** @type {string} */ choice) => navigate({ from, to, [key]: choice })}
      />`;
    return html`<div class="controls sides">
        ${side("A", "from", from, to)}
        <button
          class="button square"
          aria-label="Swap A and B"
          title="Swap A and B"
          onClick=${() => navigate({ from: to, to: from })}
        >
          <${Icon} name="swap" />
        </button>
        ${side("B", "to", to, from)}
      </div>
      <${Differences} by=${by} from=${from} to=${to} scope=${scope} />`;
  };
  return html`<${Loaded} state=${state} height=${420}>${body}<//>`;
}

/** @param {{ route: URLSearchParams, scope: Query, baseline: string | null }} props */
export function Compare({ route, scope, baseline }) {
  const by = route.get("compare") ?? "model";
  const groupings = useGroupings(GROUPINGS);
  const choose = (/** @type {string} */ key) => navigate({ compare: key, from: null, to: null });
  const control = html`<${Select}
    label="Compare by"
    value=${by}
    options=${groupings}
    nameOf=${words}
    onChange=${choose}
  />`;
  // The grouping that chooses the sides cannot also filter both.
  const within = scope.filter(([, value]) => !value.startsWith(`${by}=`));
  return html`<${Card}
    title=${by === "model" ? "Which model?" : "Compare two slices"}
    note="How B differs from A on like work. A row leads to B's sessions."
    control=${control}
  >
    <${Sides} key=${by} route=${route} by=${by} scope=${within} named=${baseline} />
  <//>`;
}
