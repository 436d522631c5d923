/** The side bar, which is a row on a phone; the tabs of each of its entries; and the keys that do the same job. */

/** @import { Entry, Section } from "../pages/registry.js" */

import { useContext, useEffect } from "/vendor/preact/hooks.js";
import { Access, allows, lacksKey } from "../lib/access.js";
import { html } from "../lib/html.js";
import { toPage } from "../lib/links.js";
import { link, navigate } from "../lib/route.js";
import { toggleTheme, useIsDark } from "../lib/theme.js";
import { FIRST_PAGE, PAGES, SECTIONS } from "../pages/registry.js";
import { Icon } from "./icon.js";

const CHORD_MS = 1500;

/** @param {Entry} page */
const to = (page) => toPage(page === FIRST_PAGE ? null : page.name);

/** `g`, then a page's key. It listens first and keeps the second key to itself, since a page may use that key too. */
function listenForChords() {
  let armedAt = -Infinity;
  const press = (/** @type {KeyboardEvent} */ event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = event.timeStamp - armedAt < CHORD_MS && PAGES.find(({ key }) => key === event.key);
    armedAt = event.key === "g" ? event.timeStamp : -Infinity;
    if (!page) return;
    event.stopImmediatePropagation();
    navigate(to(page));
  };
  addEventListener("keydown", press, true);
  return () => removeEventListener("keydown", press, true);
}

/**
 * The owner is shown the views that the key would open, and each says how to get in.
 * @param {Section} section @param {import("../lib/access.js").Grant} grant
 */
const viewsOf = ({ pages }, grant) =>
  pages.filter(({ under, needs }) => !under && (lacksKey(grant) || allows(grant, needs)));

/** @param {Entry} page */
const chordOf = ({ key }) => `G ${key?.toUpperCase()}`;

/** @param {{ current: Section | undefined }} props */
export function Navigation({ current }) {
  const grant = useContext(Access);
  useEffect(listenForChords, []);
  const isDark = useIsDark();
  const themeLabel = `Switch to the ${isDark ? "light" : "dark"} theme`;
  const item = (/** @type {Section} */ section) => {
    const [first] = viewsOf(section, grant);
    if (!first) return null;
    return html`<a key=${section.title} aria-current=${section === current ? "page" : undefined} ...${link(to(first))}>
      <${Icon} name=${section.icon} />${section.title}<kbd aria-hidden="true">${chordOf(first)}</kbd>
    </a>`;
  };
  return html`<header class="sidebar">
    <div class="masthead">
      <a class="brand" ...${link(toPage(null))}><img src="/icon.svg" alt="" width="22" height="22" />Tracewheel</a>
      <button class="icon-button" onClick=${toggleTheme} aria-label=${themeLabel} title=${themeLabel}>
        <${Icon} name=${isDark ? "sun" : "moon"} />
      </button>
    </div>
    <nav aria-label="Pages">${SECTIONS.map(item)}</nav>
  </header>`;
}

/** @param {{ section: Section, current: Entry }} props */
export function Views({ section, current }) {
  const views = viewsOf(section, useContext(Access));
  if (current.under || views.every(({ title }) => title === section.title)) return null;
  const tab = (/** @type {Entry} */ view) =>
    html`<a
      key=${view.name}
      aria-current=${view === current ? "page" : undefined}
      title="Keys: ${chordOf(view)}"
      ...${link(to(view))}
      >${view.title}</a
    >`;
  return html`<nav class="views" aria-label="Views">${views.map(tab)}</nav>`;
}
