/** Goes through the pages, and notes for each view what it asked, what it got and what it shows. */

/** @import { Page } from "playwright-core" */
/** @import { Answer, Printed, Request } from "./commands.js" */
/** @import { Link } from "./scrape.js" */
/** @typedef {Request & { served: Answer, printed: Printed }} Exchange */
/** @typedef {Awaited<ReturnType<typeof scrape>> & { address: string, exchanges: Exchange[] }} View */

import { open, PATIENCE_MS, settled } from "../harness.js";
import { newAddresses, PAGES } from "./links.js";
import { scrape } from "./scrape.js";

const API = "/api/v1/";
/** This address has the frame alone. */
const NOWHERE = "?page=none";
/** A replay of no session waits for the frame's answers, and asks for nothing more. */
const LIGHTEST = "?page=replay";

/** @param {import("playwright-core").Request} sent @returns {Request} */
function requestOf(sent) {
  const url = new URL(sent.url());
  const options = [...url.searchParams, ...Object.entries(sent.postDataJSON() ?? {})];
  return { route: url.pathname.slice(API.length), options: options.filter(([, value]) => value !== "") };
}

/** Changes the view in place, as the browser's Back button does. @param {Page} page @param {string} address */
const goTo = (page, address) =>
  page.evaluate((to) => {
    history.replaceState(null, "", to);
    dispatchEvent(new PopStateEvent("popstate"));
  }, address);

/** @param {Page} page @param {string} address */
async function show(page, address) {
  await goTo(page, address);
  await page.locator(".page-head").waitFor();
  await settled(page);
  return page.evaluate(scrape);
}

/** @param {(request: Request) => Promise<Printed>} ask the command line */
export function visitor(ask) {
  /** @type {Map<string, Promise<{ status: number, contentType: string, body: Buffer }>>} */
  const replies = new Map();

  /** Nothing changes the store, so the server is asked each thing once. @param {import("playwright-core").Route} route */
  async function answer(route) {
    const key = JSON.stringify(requestOf(route.request()));
    const fetched = async () => {
      const reply = await route.fetch({ timeout: PATIENCE_MS });
      return { status: reply.status(), contentType: "application/json", body: await reply.body() };
    };
    const reply = replies.get(key) ?? fetched();
    replies.set(key, reply);
    await route.fulfill(await reply);
  }

  /**
   * Notes the requests that a page makes during `act`. The commands run on while the next view loads, which is why
   * they are awaited apart.
   * @template T @param {Page} page @param {() => Promise<T>} act
   */
  async function recording(page, act) {
    /** @type {{ request: Request, served: Promise<Answer>, printed: Promise<Printed> }[]} */
    const seen = [];
    const note = (/** @type {import("playwright-core").Request} */ sent) => {
      if (!sent.url().includes(API)) return;
      const request = requestOf(sent);
      seen.push({ request, served: sent.response().then((reply) => reply?.json()), printed: ask(request) });
    };
    page.on("request", note);
    const result = await act();
    page.off("request", note);
    await Promise.all(seen.map(({ served }) => served));
    const exchanges = Promise.all(
      seen.map(async ({ request, served, printed }) => ({ ...request, served: await served, printed: await printed })),
    );
    return { result, exchanges };
  }

  /**
   * Loads the frame once, since a browser takes longer over the scripts than over a view. Each view is opened from the
   * bare frame, so all that it shows comes from the frame's requests and its own.
   * @param {Page} page
   * @param {string[]} first addresses, each from `?` on
   * @param {(view: { address: string, links: Link[] }) => string[]} next the addresses that a view leads to
   * @returns {Promise<View[]>}
   */
  async function crawl(page, first, next) {
    // A route that a test sets on the page itself comes before this one.
    await page.context().route(`**${API}**`, answer);
    try {
      const frame = await recording(page, () => open(page, `/${LIGHTEST}`));
      const addresses = new Set(first);
      const views = [];
      // The loop also reaches what is added while it runs.
      for (const address of addresses) {
        await goTo(page, NOWHERE);
        await page.locator("h1", { hasText: "No such page" }).waitFor();
        const { result: shown, exchanges } = await recording(page, () => show(page, address));
        views.push(Promise.all([frame.exchanges, exchanges]).then((all) => ({ ...shown, address, exchanges: all.flat() })));
        for (const other of next({ address, links: shown.links })) addresses.add(other);
      }
      return await Promise.all(views);
    } finally {
      // The frame follows the store, so it can be in the middle of a request.
      await page.context().unrouteAll({ behavior: "wait" });
    }
  }

  return {
    /** @param {Page} page @param {string[]} addresses */
    some: (page, addresses) => crawl(page, addresses, () => []),

    /**
     * Every page of the registry, and then the tabs and the detail pages that their links lead to.
     * @param {Page} page @param {Record<string, string>} filter
     */
    all(page, filter) {
      const [first, tried] = [PAGES.map(({ name }) => `?${new URLSearchParams({ page: name, ...filter })}`), new Set()];
      return crawl(page, first, (view) => newAddresses(view, filter, tried));
    },
  };
}
