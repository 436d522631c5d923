import { useRef, useState } from "/vendor/preact/hooks.js";
import { html } from "../../lib/html.js";
import { Card } from "../../ui/card.js";

/** @param {{ text: string }} props */
export function Block({ text }) {
  const area = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const [last, setLast] = useState({ text: "", news: "" });
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setLast({ text, news: "Copied" });
    } catch {
      // A page that is served without TLS has no clipboard.
      area.current?.select();
      setLast({ text, news: "Selected; copy it by keyboard" });
    }
  };
  const control = html`<small role="status">${last.text === text && last.news}</small>
    <button class="button" onClick=${copy}>Copy</button>`;
  const note = "The proposals that are shown. They can quote logs, so read them before you paste.";
  return html`<${Card} title="The block to paste" note=${note} control=${control}>
    <textarea class="sql" ref=${area} aria-label="Markdown" readonly rows="16" value=${text}></textarea>
  <//>`;
}
