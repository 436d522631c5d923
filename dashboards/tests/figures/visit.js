/** Goes through the pages, and notes for each view what it asked, what it got and what it shows. */

/** @import { Page } from "playwright-core" */
/** @import { Answer, Printed, Request } from "./commands.js" */
/** @typedef {Request & { served: Answer, printed: Printed }} Exchange */
/** @typedef {Awaited<ReturnType<typeof scrape>> & { address: string, exchanges: Exchange[] }} View */

import { open, PATIENCE_MS } from "../harness.js";
import { newAddresses, PAGES } from "./links.js";
import { scrape } from "./scrape.js";

const API = "/api/v1/";

/** @param {import("playwright-core").Request} sent @returns {Request} */
function requestOf(sent) {
  const url = new URL(sent.url());
  const options = [...url.searchParams, ...Object.entries(sent.postDataJSON() ?? {})];
  return { route: url.pathname.slice(API.length), options: options.filter(([, value]) => value !== "") };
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
   * Each view is loaded anew, so that all it shows comes from its own requests. The commands run on while the next
   * view loads, which is why they are awaited apart.
   * @param {Page} page @param {string} address a query, from `?` on
   */
  async function begin(page, address) {
    /** @type {{ request: Request, served: Promise<Answer>, printed: Promise<Printed> }[]} */
    const seen = [];
    const note = (/** @type {import("playwright-core").Response} */ response) => {
      if (!response.url().includes(API)) return;
      const request = requestOf(response.request());
      seen.push({ request, served: response.json(), printed: ask(request) });
    };
    // The page that is left may still be asking.
    await page.goto("about:blank");
    page.on("response", note);
    await open(page, `/${address}`);
    const shown = await page.evaluate(scrape);
    page.off("response", note);
    await Promise.all(seen.map(({ served }) => served));
    const exchanges = Promise.all(
      seen.map(async ({ request, served, printed }) => ({ ...request, served: await served, printed: await printed })),
    );
    return { links: shown.links, view: exchanges.then((all) => ({ ...shown, address, exchanges: all })) };
  }

  /**
   * A route that a test sets on the page itself comes before this one. A page that follows the store can be in the
   * middle of a request at the end.
   * @template T @param {Page} page @param {() => Promise<T>} act
   */
  async function answering(page, act) {
    await page.context().route(`**${API}**`, answer);
    return act().finally(() => page.context().unrouteAll({ behavior: "wait" }));
  }

  return {
    /** @param {Page} page @param {string} address @returns {Promise<View>} */
    one: (page, address) => answering(page, async () => (await begin(page, address)).view),

    /**
     * Every page of the registry, and then the tabs and the detail pages that their links lead to.
     * @param {Page} page @param {Record<string, string>} filter @returns {Promise<View[]>}
     */
    all: (page, filter) =>
      answering(page, async () => {
        const addresses = new Set(PAGES.map(({ name }) => `?${new URLSearchParams({ page: name, ...filter })}`));
        const tried = new Set();
        const views = [];
        // The loop also reaches what is added while it runs.
        for (const address of addresses) {
          const { links, view } = await begin(page, address);
          views.push(view);
          for (const next of newAddresses({ address, links }, filter, tried)) addresses.add(next);
        }
        return Promise.all(views);
      }),
  };
}
