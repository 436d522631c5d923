/** The timeline, the outline and the chosen step, which move together. */

/** @import { Entry } from "./outline.js" */

import { useMemo, useState } from "/vendor/preact/hooks.js";
import { useInUrl } from "../../lib/chosen.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { replaceRoute } from "../../lib/route.js";
import { Choice } from "../../ui/choice.js";
import { KeyHints, useKeys } from "../../ui/keys.js";
import { Picker } from "../../ui/picker.js";
import { focusSearch, Search } from "../../ui/search.js";
import { Empty } from "../../ui/states.js";
import { AddTurn, DraftLabels } from "../cases/add.js";
import { useEvalSet } from "../cases/eval-set.js";
import { News } from "../cases/news.js";
import { placeOf, Sought } from "./found.js";
import { isTrouble, unfolded, viewsOf, wordsOf } from "./outline.js";
import { StepRow } from "./row.js";
import { StepDetail } from "./step.js";
import { Timeline } from "./timeline.js";

const HINTS = { step: "j k", "next or previous trouble": "n p", "fold a sub-agent": "f", "add the turn": "a" };

/** @param {{ session: import("#work").Session, entries: Entry[], linked: Entry[], opening: Entry, route: URLSearchParams }} props */
export function Player({ session, entries, linked, opening, route }) {
  const [file, search, view] = [route.get("file"), route.get("q") ?? "", route.get("show") ?? "All"];
  const set = useEvalSet();
  const [picked, setPicked] = useState(opening);
  const [folded, setFolded] = useState(/** @type {number[]} */ ([]));
  const views = useMemo(() => viewsOf(entries, linked, file), [entries, linked, file]);
  const isLinked = (/** @type {Entry} */ entry) => linked.includes(entry);
  // A search of all sessions leads here with `mark`, which hides no step.
  const sought = search || (route.get("mark") ?? "");
  const slowest = useMemo(
    () => entries.reduce((most, { step }) => Math.max(most, step.duration_ms ?? 0), 1),
    [entries],
  );
  const isWhole = view === "All" && !search;
  const shown = useMemo(() => {
    if (isWhole) return unfolded(entries, folded);
    const has = (/** @type {string | null} */ text) => placeOf(text, search) >= 0;
    const part = views.get(view) ?? entries;
    return part.filter(({ step }) => !search || [step.tool, step.target, step.text, step.result].some(has));
  }, [views, view, search, folded]);
  const chosen = shown.find(({ index }) => index >= picked.index) ?? shown.at(-1) ?? picked;
  useInUrl("step", String(chosen.index));

  const reveal = (/** @type {Entry | undefined} */ entry) => {
    if (!entry) return;
    if (!shown.includes(entry)) {
      setFolded([]);
      if (!isWhole) replaceRoute({ show: null, q: null });
    }
    setPicked(entry);
  };
  const fold = (/** @type {Entry | undefined} */ head) => {
    if (!head) return;
    setFolded(folded.includes(head.index) ? folded.filter((other) => other !== head.index) : [...folded, head.index]);
    setPicked(head);
  };
  const pool = isWhole ? entries : shown;
  useKeys({
    n: () => reveal(pool.find((entry) => entry.index > chosen.index && isTrouble(entry))),
    p: () => reveal(pool.findLast((entry) => entry.index < chosen.index && isTrouble(entry))),
    f: () =>
      fold(
        entries.findLast(({ index, inside }) => inside > 0 && index <= chosen.index && chosen.index <= index + inside),
      ),
    "/": focusSearch,
  });

  const place = `Step ${count(chosen.index + 1)} of ${count(entries.length)}`;
  const turn = chosen.step.turn_id;
  const prompt = wordsOf(entries.find(({ step, opensTurn }) => opensTurn && step.turn_id === turn)?.step) ?? "this turn";
  const row = (/** @type {Entry} */ entry) =>
    html`<${StepRow}
      entry=${entry}
      cwd=${session.cwd}
      slowest=${slowest}
      sought=${search || (isLinked(entry) ? sought : "")}
      isLinked=${isLinked(entry)}
      isFolded=${isWhole && folded.includes(entry.index)}
      onFold=${isWhole ? () => fold(entry) : undefined}
    />`;
  const choice = (/** @type {[string, Entry[]]} */ [name, { length }]) =>
    html`<${Choice}
      name=${name}
      total=${length}
      isOn=${name === view}
      changes=${{ show: name === "All" ? null : name }}
    />`;
  return html`<section class="card flush player" aria-label="Steps">
      <${Timeline} entries=${entries} chosen=${chosen} onPick=${reveal} />
      <div class="toolbar">
        <div class="choices" role="group" aria-label="Steps shown">${[...views].map(choice)}</div>
        <${Search} label="Find in this session" value=${search} />
      </div>
      <div class="panes">
        <div class="list-pane">
          <div class="step list-head" aria-hidden="true">
            <span>Step</span><span class="number wide-only">In</span><span class="number wide-only">Out</span>
            <span class="number">Time</span>
          </div>
          ${
            shown.length > 0
              ? html`<${Picker}
                  label="Steps"
                  items=${shown}
                  index=${shown.indexOf(chosen)}
                  rowHeight=${30}
                  onPick=${setPicked}
                  >${row}<//
                >`
              : html`<${Empty} title="No step matches" />`
          }
        </div>
        <div class="detail-pane" role="region" aria-label="Chosen step">
          <header>
            <small>${chosen.turn ? `Turn ${chosen.turn} · ${place}` : place}</small>
            <${DraftLabels} set=${set} turn=${turn} />
            <${AddTurn} set=${set} turn=${turn} title=${prompt} />
          </header>
          <${Sought.Provider} value=${sought}>
            <${StepDetail} key=${chosen.index} entry=${chosen} session=${session} isLinked=${isLinked(chosen)} />
          <//>
        </div>
      </div>
    </section>
    <${KeyHints} hints=${HINTS} />
    <${News} set=${set} />`;
}
