/** The frame around every page: navigation, heading, filters, and the store's state. */

/** @import { Catalog } from "./lib/catalog.js" */
/** @import { Entry, PageProps } from "./pages/registry.js" */

import { useEffect, useErrorBoundary, useState } from "/vendor/preact/hooks.js";
import { render } from "/vendor/preact/preact.js";
import { Access, AskToSignIn, useAllows } from "./lib/access.js";
import { api, useAnswer } from "./lib/api.js";
import { useCatalog } from "./lib/catalog.js";
import { html } from "./lib/html.js";
import { toPage } from "./lib/links.js";
import { Models } from "./lib/models.js";
import { Activity } from "./lib/releases.js";
import { link, useRoute } from "./lib/route.js";
import { scopeOf } from "./lib/scope.js";
import { isWellFormed, keepToken, linkedKey } from "./lib/token.js";
import { FIRST_PAGE, PAGES, SECTIONS } from "./pages/registry.js";
import { Welcome } from "./pages/welcome.js";
import { Navigation } from "./ui/navigation.js";
import { PageFilters, PageHead } from "./ui/page-head.js";
import { NotAllowed, NumbersOnly, SignedIn, SignIn } from "./ui/sign-in.js";
import { Loaded } from "./ui/states.js";

/** @param {PageProps & { page: Entry }} props */
function Content({ page, ...props }) {
  const module = useAnswer(page.load, []);
  // A page that cannot draw its answer would otherwise look as if it were still loading.
  const [fault, retry] = useErrorBoundary(console.error);
  if (fault) return html`<${Loaded} state=${{ error: String(fault), retry }} height=${420} />`;
  if (module.data) return html`<${module.data.Page} ...${props} />`;
  return html`<${Loaded} state=${module} height=${420} />`;
}

/** @param {Catalog & { page: Entry, route: URLSearchParams }} props */
function Workspace({ page, route, styles, ...catalog }) {
  const isAllowed = useAllows(page.needs);
  const isEmpty = catalog.store.sessions === 0;
  if (isEmpty && !page.worksEmpty) return html`<${Welcome} store=${catalog.store} />`;
  if (!isAllowed) return html`<div class="card"><${NotAllowed} need=${page.needs} /></div>`;
  return html`<${Models.Provider} value=${styles}>
    ${!isEmpty && html`<${PageFilters} page=${page} route=${route} activity=${catalog.activity} />`}
    <${Activity.Provider} value=${catalog.activity}>
      <${Content} key=${page.name} page=${page} route=${route} scope=${scopeOf(route)} ...${catalog} />
    <//>
  <//>`;
}

const DemoBanner = () =>
  html`<aside class="banner">
    <p class="wrap">
      <strong>Synthetic demo data.</strong>
      <span>These numbers say nothing about any real model.</span>
      <span>For your own, start with</span><code>tracewheel ingest</code>
    </p>
  </aside>`;

const NoSuchPage = () =>
  html`<section class="card welcome">
    <h1>No such page</h1>
    <a class="button" ...${link(toPage(null))}>Go to This week</a>
  </section>`;

/** @param {{ grant: import("./lib/access.js").Grant }} props */
function Frame({ grant }) {
  const route = useRoute();
  const page = PAGES.find(({ name }) => name === (route.get("page") ?? FIRST_PAGE.name));
  const section = SECTIONS.find(({ pages }) => page && pages.includes(page));
  const { state, isOutdated, failure } = useCatalog(page);
  useEffect(() => {
    document.title = `${page?.title ?? "No such page"} · Tracewheel`;
  }, [page]);
  const workspace = (/** @type {Catalog} */ catalog) => html`<${Workspace} page=${page} route=${route} ...${catalog} />`;
  return html`
    <a class="button skip" href="#content">Skip to the content</a>
    <${Navigation} current=${section} />
    <main id="content" tabindex="-1">
      ${state.data?.store.is_demo && html`<${DemoBanner} />`}
      <${NumbersOnly} grant=${grant} />
      <div class="wrap page">
        ${
          page
            ? html`<${PageHead} section=${section} page=${page} isOutdated=${isOutdated} />
                ${failure && html`<p class="aside bad" role="alert">This page is no longer kept up to date. ${failure}</p>`}
                <${Loaded} state=${state} height=${480}>${workspace}<//>`
            : html`<${NoSuchPage} />`
        }
      </div>
    </main>
    <${SignedIn} ...${grant} />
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
