/** What to tell the agents, whether it helped, and what good tasks look like. */

import { html } from "../../lib/html.js";
import { Tabs } from "../../ui/tabs.js";
import { Proposals } from "./proposals.js";
import { GoodTurns, TaskPrompts } from "./tasks.js";

/** @type {[string, string][]} */
const VIEWS = [
  ["changes", "What to change"],
  ["prompts", "Task prompts"],
  ["examples", "Examples"],
];

/** @param {import("../registry.js").PageProps} props */
export function Page({ route, scope }) {
  const view = VIEWS.find(([key]) => key === route.get("view"))?.[0] ?? "changes";
  const Part = { prompts: TaskPrompts, examples: GoodTurns }[view] ?? Proposals;
  return html`<div class="stack">
    <${Tabs} label="Part" name="view" value=${view} options=${VIEWS} />
    <${Part} scope=${scope} />
  </div>`;
}
