/** From turns that went badly to an eval set, and out to other tools. */

import { html } from "../../lib/html.js";
import { navigate } from "../../lib/route.js";
import { Choice } from "../../ui/choice.js";
import { useEvalSet } from "./eval-set.js";
import { Export } from "./export.js";
import { News } from "./news.js";
import { Saved } from "./saved.js";
import { Triage } from "./triage.js";

/** @param {import("../registry.js").PageProps} props */
export function Page({ route, scope }) {
  const set = useEvalSet();
  const [isSet, withBlind, totals] = [route.get("tab") === "set", route.has("blind"), set.state.data?.summary];
  return html`<div class="toolbar bare">
      <div class="choices" role="group" aria-label="Part">
        <${Choice} name="Triage" isOn=${!isSet} changes=${{ tab: null, at: null, show: null }} />
        <${Choice}
          name="Eval set"
          total=${totals?.cases || undefined}
          isOn=${isSet}
          changes=${{ tab: "set", at: null }}
        />
      </div>
      <span class="at-end"></span>
      ${
        Boolean(totals?.blind) &&
        html`<button
          class="button"
          aria-pressed=${withBlind}
          onClick=${() => navigate({ blind: withBlind ? null : "true" })}
        >
          Include blind
        </button>`
      }
      ${Boolean(totals?.cases) && html`<${Export} set=${set} totals=${totals} withBlind=${withBlind} />`}
    </div>
    ${isSet ? html`<${Saved} route=${route} set=${set} />` : html`<${Triage} route=${route} scope=${scope} set=${set} />`}
    <${News} set=${set} />`;
}
