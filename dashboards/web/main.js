/** The frame around every page: navigation, heading, filters, and the store's state. */

/** @import { Entry, PageProps } from "./pages/registry.js" */

import { useEffect, useRef, useState } from "/vendor/preact/hooks.js";
import { render } from "/vendor/preact/preact.js";
import { Access, allows, AskToSignIn, lacksKey, useAllows } from "./lib/access.js";
import { api, useAnswer } from "./lib/api.js";
import { setTimezone } from "./lib/format.js";
import { html } from "./lib/html.js";
import { toPage } from "./lib/links.js";
import { Models, modelStyles } from "./lib/models.js";
import { Activity } from "./lib/releases.js";
import { link, useRoute } from "./lib/route.js";
import { scopeOf } from "./lib/scope.js";
import { isWellFormed, keepToken, linkedKey } from "./lib/token.js";
import { PAGES } from "./pages/registry.js";
import { Welcome } from "./pages/welcome.js";
import { Filters } from "./ui/filters.js";
import { Navigation } from "./ui/navigation.js";
import { NotAllowed, SignedIn, SignIn } from "./ui/sign-in.js";
import { Empty, Loaded } from "./ui/states.js";

/** What every page needs before it can draw. Models come unfiltered, so that no filter changes a colour. */
async function loadCatalog() {
  const [sources, { rows: metrics }, { rows: activity }] = await Promise.all([
    api.store(),
    api.metrics(),
    api.activity(["week", "model", "agent", "agent_version"]),
  ]);
  setTimezone(sources.summary.timezone);
  return { store: sources.summary, sources, metrics, activity, styles: modelStyles(activity) };
}

/** @typedef {Awaited<ReturnType<typeof loadCatalog>>} Catalog */

/** @param {PageProps & { page: Entry }} props */
function Content({ page, ...props }) {
  const module = useAnswer(page.load, []);
  if (module.data) return html`<${module.data.Page} ...${props} />`;
  return html`<${Loaded} state=${module} height=${420} />`;
}

/** @param {Catalog & { page: Entry, route: URLSearchParams }} props */
function Workspace({ page, route, styles, ...catalog }) {
  const heading = useRef(/** @type {HTMLElement | null} */ (null));
  const shown = useRef(page);
  const isAllowed = useAllows(page.needs);
  // The link that had the focus may be gone, and a screen reader should say where it now is.
  useEffect(() => {
    if (shown.current !== page) heading.current?.focus({ preventScroll: true });
    shown.current = page;
  }, [page]);
  if (catalog.store.sessions === 0) return html`<${Welcome} place=${catalog.store.place} />`;
  const parent = PAGES.find(({ name }) => name === page.under);
  return html`<${Models.Provider} value=${styles}>
    <div class="page-head">
      <div class="crumbs">
        ${parent && html`<a ...${link(toPage(parent.name))}>${parent.title}</a>`}
        <h1 tabindex="-1" ref=${heading}>${page.title}</h1>
      </div>
      ${!page.isUnfiltered && isAllowed && html`<${Filters} route=${route} activity=${catalog.activity} />`}
    </div>
    <${Activity.Provider} value=${catalog.activity}>
      ${
        isAllowed
          ? html`<${Content} key=${page.name} page=${page} route=${route} scope=${scopeOf(route)} ...${catalog} />`
          : html`<div class="card"><${NotAllowed} need=${page.needs} /></div>`
      }
    <//>
  <//>`;
}

/** @param {{ grant: import("./lib/access.js").Grant }} props */
function Frame({ grant }) {
  const catalog = useAnswer(loadCatalog, []);
  const route = useRoute();
  const page = PAGES.find(({ name }) => name === (route.get("page") ?? PAGES[0].name));
  useEffect(() => {
    document.title = `${page?.title ?? "No such page"} · Tracewheel`;
  }, [page]);
  const workspace = (/** @type {Catalog} */ data) =>
    page
      ? html`<${Workspace} page=${page} route=${route} ...${data} />`
      : html`<${Empty} title="No such page"><a class="button" ...${link(toPage(null))}>Go to This week</a><//>`;
  // The owner is shown the pages that the key would open, and each says how to get in.
  const pages = PAGES.filter(({ needs }) => lacksKey(grant) || allows(grant, needs));
  return html`
    <a class="button skip" href="#content">Skip to the content</a>
    <${Navigation} current=${page?.under ?? page?.name} pages=${pages} />
    <main id="content" tabindex="-1">
      ${
        catalog.data?.store.is_demo &&
        html`<aside class="banner">
          <p class="wrap">
            <strong>Synthetic demo data.</strong>
            <span>These numbers say nothing about any real model.</span>
            <span>For your own, start with</span><code>tracewheel ingest</code>
          </p>
        </aside>`
      }
      <${SignedIn} grant=${grant} />
      <div class="wrap page"><${Loaded} state=${catalog} height=${480}>${workspace}<//></div>
    </main>
  `;
}

/** A link's key is kept only if the server knows it, so that an old link signs nobody out. */
async function enter() {
  if (linkedKey !== null && isWellFormed(linkedKey) && (await api.access(linkedKey)).name !== null) {
    keepToken(linkedKey, true);
  }
  return api.access();
}

function App() {
  const access = useAnswer(enter, []);
  const [isSigningIn, setSigningIn] = useState(false);
  const grant = access.data;
  if (!grant || access.isLoading) {
    return html`<main class="wrap page alone"><${Loaded} state=${{ ...access, data: undefined }} height=${480} /></main>`;
  }
  const close = () => setSigningIn(false);
  const done = () => {
    access.retry();
    close();
  };
  if (grant.role === null || grant.role === "send") return html`<${SignIn} onDone=${done} />`;
  if (isSigningIn) return html`<${SignIn} onDone=${done} onCancel=${close} />`;
  return html`<${Access.Provider} value=${grant}>
    <${AskToSignIn.Provider} value=${() => setSigningIn(true)}><${Frame} grant=${grant} /><//>
  <//>`;
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
