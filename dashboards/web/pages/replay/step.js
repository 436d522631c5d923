/** One step in full. */

/** @import { Session, Step } from "#work" */

import { useContext, useLayoutEffect, useMemo, useRef, useState } from "/vendor/preact/hooks.js";
import { clock, count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { elapsed } from "../../lib/units.js";
import { Facts } from "../../ui/facts.js";
import { Model } from "../../ui/model.js";
import { Diff, FilePath } from "./diff.js";
import { changesOf, fieldsOf } from "./edits.js";
import { marked, placeOf, Sought } from "./found.js";
import { Marks, titleOf } from "./row.js";

const FIRST_CHARS = 6000;

/** @param {{ title?: string, text: string | null, isProse?: boolean, isError?: boolean }} props */
export function Passage({ title, text, isProse, isError }) {
  const [isWhole, setWhole] = useState(false);
  const sought = useContext(Sought);
  const rest = isWhole || placeOf(text, sought) + sought.length > FIRST_CHARS ? 0 : (text?.length ?? 0) - FIRST_CHARS;
  return html`<section class="passage ${isProse ? "prose" : ""} ${isError ? "error" : ""}">
    ${title && html`<h3>${title}</h3>`}
    ${
      text?.trim()
        ? html`<pre>${marked(rest > 0 ? text.slice(0, FIRST_CHARS) : text, sought)}</pre>`
        : html`<p class="muted">${text === null ? "The store holds no text for this." : "Empty."}</p>`
    }
    ${rest > 0 && html`<button class="text-button" onClick=${() => setWhole(true)}>Show ${plural(rest, "more character")}</button>`}
  </section>`;
}

/** Each argument stands under its name, so that code keeps its line breaks. @param {{ step: Step }} props */
function Arguments({ step }) {
  const fields = Object.entries(fieldsOf(step.text) ?? {});
  if (fields.length === 0) return html`<${Passage} title="Arguments" text=${step.text} />`;
  const show = (/** @type {unknown} */ value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
  return fields.map(([name, value]) => html`<${Passage} title=${name} text=${show(value)} />`);
}

/** @param {{ step: Step, cwd: string | null }} props */
function Call({ step, cwd }) {
  const changes = useMemo(() => changesOf(step), [step]);
  const isFailed = step.status === "failed";
  const result = html`<${Passage} title=${isFailed ? "Error" : "Result"} text=${step.result} isError=${isFailed} />`;
  const diff = (/** @type {import("./edits.js").Change} */ change) =>
    html`<${Diff} change=${change}><${FilePath} path=${change.path ?? ""} cwd=${cwd} /><//>`;
  if (changes.length === 0) return html`<${Arguments} step=${step} />${result}`;
  return html`${isFailed && result}${changes.map(diff)}${!isFailed && result}
    <details>
      <summary>Arguments as logged</summary>
      <${Arguments} step=${step} />
    </details>`;
}

/** @param {{ step: Step, cwd: string | null }} props */
function Content({ step, cwd }) {
  if (step.step === "call") return html`<${Call} step=${step} cwd=${cwd} />`;
  if (step.step !== "total") return html`<${Passage} text=${step.text} isProse />`;
  return html`<p class="muted">This is no response. The log gives these tokens only as a sum.</p>`;
}

/** @param {{ entry: import("./outline.js").Entry, session: Session, isLinked: boolean }} props */
export function StepDetail({ entry, session, isLinked }) {
  const { step } = entry;
  const body = useRef(/** @type {HTMLElement | null} */ (null));
  // Only the pane scrolls to a match, so that the page stays where it is.
  useLayoutEffect(() => {
    const [pane, mark] = [body.current, body.current?.querySelector("mark")];
    if (!pane || !mark) return;
    pane.scrollTop += mark.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
  }, [useContext(Sought)]);
  const hasUsage = step.input_tokens !== null || step.output_tokens !== null;
  const facts = {
    Time: step.started_at && clock(step.started_at),
    Took: step.duration_ms !== null && elapsed(step.duration_ms),
    "Exit code": step.exit_code?.toString(),
    [step.step === "total" ? "Tokens" : "Response tokens"]:
      hasUsage && `${count(step.input_tokens)} in, ${count(step.output_tokens)} out`,
    Model: step.model && html`<${Model} name=${step.model} />`,
  };
  return html`<div class="detail-body" ref=${body}>
    <div class="detail-title">
      <h2>${titleOf(entry)}</h2>
      <${Marks} marks=${entry.marks} />
      ${isLinked && html`<span class="tag linked">Linked</span>`}
    </div>
    <${Facts} facts=${facts} />
    <${Content} step=${step} cwd=${session.cwd} />
  </div>`;
}
