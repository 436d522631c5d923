import { html } from "../../lib/html.js";
import { navigate } from "../../lib/route.js";
import { weekDays } from "../../lib/weeks.js";
import { Icon } from "../../ui/icon.js";
import { Select } from "../../ui/select.js";
import { WINDOWS } from "./tested.js";

/**
 * Chooses the week that is tested, among those with work, and how many weeks are pooled.
 * @param {{ route: URLSearchParams, activity: import("#api").Estimate[], tested: string | undefined }} props
 */
export function Period({ route, activity, tested }) {
  const weeks = [...new Set(activity.flatMap((row) => row.week ?? []))].sort();
  const week = route.get("week") ?? tested ?? "";
  const step = (/** @type {string} */ label, /** @type {string} */ icon, /** @type {string | undefined} */ to) =>
    html`<button
      class="button square"
      aria-label=${label}
      title=${label}
      disabled=${!week || !to}
      onClick=${() => navigate({ week: to })}
    >
      <${Icon} name=${icon} />
    </button>`;
  const choose = (/** @type {string} */ key) => (/** @type {string} */ value) => navigate({ [key]: value });
  const length = (/** @type {string} */ size) => `${size} week${size === "1" ? "" : "s"}`;
  return html`<div class="controls period">
    ${step(
      "The week before",
      "back",
      weeks.findLast((other) => other < week),
    )}
    <${Select}
      label="Week"
      value=${week}
      options=${weeks.toReversed()}
      blank=${week ? undefined : "Latest"}
      nameOf=${weekDays}
      onChange=${choose("week")}
    />
    ${step(
      "The week after",
      "forward",
      weeks.find((other) => other > week),
    )}
    <${Select}
      label="Window"
      value=${route.get("window") ?? "1"}
      options=${WINDOWS}
      nameOf=${length}
      onChange=${choose("window")}
    />
  </div>`;
}
