/** A list with one item chosen, which stands beside that item's details. */

import { useLayoutEffect, useRef, useState } from "/vendor/preact/hooks.js";
import { html } from "../lib/html.js";
import { useKeys, useKeysAfterPointer } from "./keys.js";

/** Rows are drawn in blocks, one beyond each edge, so that most scroll events draw nothing. */
const BLOCK = 12;

/**
 * Only the rows in sight are in the page, so that any length scrolls alike.
 * @template T
 * @param {object} props
 * @param {string} props.label
 * @param {T[]} props.items
 * @param {number} props.index the chosen item, or -1
 * @param {number} props.rowHeight in pixels
 * @param {(item: T) => void} props.onPick
 * @param {(item: T) => import("preact").ComponentChildren} props.children
 */
export function Picker({ label, items, index, rowHeight, onPick, children }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const [block, setBlock] = useState(0);
  const follow = () => setBlock(Math.floor((box.current?.scrollTop ?? 0) / rowHeight / BLOCK));
  useLayoutEffect(() => {
    if (!box.current || index < 0) return;
    const { scrollTop, clientHeight } = box.current;
    const top = index * rowHeight;
    const nearest = Math.min(top, Math.max(scrollTop, top + rowHeight - clientHeight));
    const isJump = Math.abs(nearest - scrollTop) > rowHeight;
    box.current.scrollTop = isJump ? top - rowHeight * Math.floor(clientHeight / rowHeight / 3) : nearest;
    follow();
  }, [index, items.length]);

  const go = (/** @type {number} */ to) => {
    const item = items[Math.max(0, Math.min(items.length - 1, to))];
    if (item) onPick(item);
  };
  // The focus follows, or Enter would go to the button that had it.
  const step = (/** @type {number} */ by) => {
    box.current?.focus({ preventScroll: true });
    go(index + by);
  };
  useKeys({ j: () => step(1), k: () => step(-1) });
  useKeysAfterPointer();
  const press = (/** @type {KeyboardEvent} */ event) => {
    const [up, down] = [index - 1, index + 1];
    const to = { ArrowUp: up, ArrowDown: down, Home: 0, End: items.length }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    go(to);
  };

  const size = Math.ceil(innerHeight / rowHeight) + 3 * BLOCK;
  const first = Math.max(0, Math.min((block - 1) * BLOCK, items.length - size));
  const row = (/** @type {T} */ item, /** @type {number} */ at) =>
    html`<div
      key=${at}
      id="option-${at}"
      role="option"
      aria-selected=${at === index}
      aria-posinset=${at + 1}
      aria-setsize=${items.length}
      style=${{ top: `${at * rowHeight}px`, height: `${rowHeight}px` }}
      onClick=${() => onPick(item)}
    >
      ${children(item)}
    </div>`;
  return html`<div
    class="option-list"
    role="listbox"
    tabindex="0"
    aria-label=${label}
    aria-activedescendant=${index < 0 ? undefined : `option-${index}`}
    ref=${box}
    onScroll=${follow}
    onKeyDown=${press}
  >
    <div style=${{ height: `${items.length * rowHeight}px` }}>
      ${items.slice(first, first + size).map((item, offset) => row(item, first + offset))}
    </div>
  </div>`;
}
