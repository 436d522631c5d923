import { html } from "../../lib/html.js";
import { ByModel } from "../../ui/by-model.js";
import { Compare } from "./compare.js";
import { Ratios } from "./ratios.js";

/** @param {import("../registry.js").PageProps} props */
export function Page(props) {
  // Models are what this page compares, so a filter for one only chooses who is held against the baseline.
  const scope = props.scope.filter(([, value]) => !value.startsWith("model="));
  const sections = (/** @type {string[]} */ models) => html`
    <${Compare}
      route=${props.route}
      scope=${props.scope}
      baseline=${props.route.get("baseline") ?? props.store.baseline}
    />
    <${Ratios} route=${props.route} scope=${scope} models=${models} />
  `;
  return html`<${ByModel} ...${props} scope=${scope}>${sections}<//>`;
}
