/** @import { Activity, Answer } from "#api" */
/** @import { PageProps } from "../pages/registry.js" */
/** @typedef {(all: string[], drawn: string[]) => import("preact").ComponentChildren} Sections */

import { api, useAnswer } from "../lib/api.js";
import { html } from "../lib/html.js";
import { busiestModels } from "../lib/models.js";
import { link } from "../lib/route.js";
import { NO_FILTERS } from "../lib/scope.js";
import { weekSpan } from "../lib/weeks.js";
import { drawnModels } from "./legend.js";
import { Empty, Loaded } from "./states.js";

const BY = ["week", "model"];
const RECENT_WEEKS = 4;

/**
 * Finds the models that have work under the filters, for a page that draws them. With no filter, that takes no request.
 * With a `metric`, only the work that it counts is looked at.
 * @param {PageProps & { metric?: import("#api").Metric, children: Sections }} props
 */
export function ByModel({ route, scope, activity, metric, children }) {
  const load = async () => {
    if (metric) return api.metric(metric.name, BY, scope);
    return scope.length > 0 ? api.activity(BY, scope) : { rows: activity };
  };
  const state = useAnswer(load, [scope]);
  const body = (/** @type {Answer<Activity>} */ { rows }) => {
    if (rows.length === 0) {
      return html`<div class="card">
        <${Empty} title="No ${metric?.counts ?? "work"} here">
          ${scope.length > 0 && html`<a class="button" ...${link(NO_FILTERS)}>Clear filters</a>`}
        <//>
      </div>`;
    }
    const all = busiestModels(rows);
    // A model that is in use now is drawn before a retired one, however busy that was.
    const recent = weekSpan(rows).slice(-RECENT_WEEKS);
    const current = busiestModels(rows.filter((row) => recent.includes(row.week ?? "")));
    const drawn = drawnModels(route, [...new Set([...current, ...all])]);
    return html`<div class="stack">
      ${children(
        all,
        all.filter((model) => drawn.includes(model)),
      )}
    </div>`;
  };
  return html`<${Loaded} state=${state} height=${420}>${body}<//>`;
}
