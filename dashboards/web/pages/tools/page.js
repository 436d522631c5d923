import { html } from "../../lib/html.js";
import { named } from "../../lib/metrics.js";
import { Breakdown } from "../../ui/breakdown.js";
import { ByModel } from "../../ui/by-model.js";
import { Legend } from "../../ui/legend.js";
import { Tabs } from "../../ui/tabs.js";
import { Network } from "./network.js";

/** @type {[string, string][]} */
const GRAINS = [
  ["kind", "Kind"],
  ["tool", "Tool"],
];
const NOTES = {
  tool: "Failed calls, of a model's finished calls of that sort. A kind means the same in every agent; tool names differ.",
  error: "Failures of each class, of all of a model's finished calls. A column adds up to its failure rate.",
  invalid:
    "Malformed: bad arguments, a broken search or no such tool. Wrong path: an absent or unread file, or text that it lacks. Redundant: already shown in that turn. Undone: an edit that the agent took back.",
};

/** @param {import("../registry.js").PageProps} props */
export function Page(props) {
  const { route, metrics, scope } = props;
  const [failures, invalid] = named(metrics, ["tool_failure_rate", "invalid_call_share"]);
  const grain = route.get("grain") === "tool" ? "tool" : "kind";
  const tabs = html`<${Tabs} label="Rows" name="grain" value=${grain} options=${GRAINS} />`;
  const sections = (/** @type {string[]} */ all, /** @type {string[]} */ models) => {
    const shared = { scope, models, metric: failures };
    return html`
      ${all.length > 1 && html`<${Legend} models=${all} drawn=${models} hasKey=${false} />`}
      <${Breakdown} ...${shared} title="Failures by tool" note=${NOTES.tool} by=${grain} control=${tabs} />
      <${Breakdown} ...${shared} title="Failures by class" note=${NOTES.error} by="error_class" />
      <${Breakdown}
        ...${shared}
        title="Why calls were invalid"
        note=${NOTES.invalid}
        by="invalid_reason"
        metric=${invalid}
      />
      <${Network} route=${route} scope=${scope} models=${all} />
    `;
  };
  return html`<${ByModel} ...${props} metric=${failures}>${sections}<//>`;
}
