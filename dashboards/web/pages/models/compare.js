/** Any two values of one grouping, on every metric, under the weekly scan's rules. */

/** @import { Answer, Estimate, Figures } from "#api" */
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
  const table = (/** @type {Answer<Figures, { matched_on: string[] }>} */ { rows, summary, warnings }) => html`
    ${
      rows.length > 0
        ? html`<${Changes} rows=${rows} sides=${["A", "B"]} target=${target} first=${12} />`
        : html`<${Empty} title="Nothing to compare" />`
    }
    ${summary.matched_on.length > 0 && html`<p class="footnote">Like work here: the same ${new Intl.ListFormat("en-GB").format(summary.matched_on).replaceAll("_", " ")}.</p>`}
    <${Warnings} warnings=${warnings} />
  `;
  return html`<${Loaded} state=${state} height=${380}>${table}<//>`;
}

/** @param {{ route: URLSearchParams, by: string, scope: Query, baseline: string | null }} props */
function Sides({ route, by, scope, baseline }) {
  const state = useAnswer(() => api.activity([by], scope), [scope]);
  const body = (/** @type {Answer<Estimate>} */ { rows }) => {
    const values = busiest(
      rows.filter((row) => groupOf(row, by) !== null),
      by,
    );
    const usual = by === "week" ? values.toSorted().slice(-2) : values;
    const from = route.get("from") ?? usual.find((value) => value === baseline) ?? usual[0];
    const to = route.get("to") ?? usual.find((value) => value !== from);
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
    title="Compare two slices"
    note="Whether B is worse than A on like work, worst first. A row leads to B's sessions."
    control=${control}
  >
    <${Sides} key=${by} route=${route} by=${by} scope=${within} baseline=${baseline} />
  <//>`;
}
