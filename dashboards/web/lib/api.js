/** The only module that talks to the server. */

/** @import { Answer, Estimate, Metric, Ratio, Slices, Source, Spend, Store } from "#api" */
/** @import { ContextPart, ContextSummary, Edge, Figures, Finding, NetworkSummary, Scan } from "#api" */
/** @typedef {[string, string][]} Query */

import { useEffect, useState } from "/vendor/preact/hooks.js";
import { save } from "./csv.js";
import { bearer, signOut } from "./token.js";

/** Parts of a page that ask the same thing at once share one request. @type {Map<string, Promise<any>>} */
const pending = new Map();
const ACCESS = "/access";

/** @param {Response} response */
const unreadable = (response) => `The server's answer was unreadable (${response.status}).`;

/** @param {string} url @param {RequestInit} [options] */
async function send(url, options) {
  const response = await fetch(url, { ...options, headers: { ...bearer(), ...options?.headers } }).catch(() => {
    throw new Error("The server did not answer. Check that tracewheel serve is still running.");
  });
  if (response.ok) return response;
  // The token was revoked, or the store got its first. A proxy's own 401 would only come again.
  if (response.headers.get("www-authenticate") === "Bearer" && url !== ACCESS) signOut();
  throw new Error((await response.json().catch(() => null))?.error ?? unreadable(response));
}

/** @param {string} url @param {RequestInit} [options] */
async function request(url, options) {
  const response = await send(url, options);
  const body = await response.json().catch(() => null);
  if (!body) throw new Error(unreadable(response));
  return body;
}

/** The properties of a link that downloads from the API. A plain one would send no token. @param {string} href */
export function download(href, name = "") {
  const onClick = async (/** @type {MouseEvent} */ event) => {
    event.preventDefault();
    try {
      const response = await send(href);
      const given = response.headers.get("content-disposition")?.split("filename=")[1];
      save(name || (given ?? ""), await response.blob());
    } catch (error) {
      alert(`The download failed: ${/** @type {Error} */ (error).message}`);
    }
  };
  return { href, download: name, onClick };
}

/** @param {string} path @param {Query} [query] */
export const apiUrl = (path, query = []) =>
  `/api/v1/${path}${query.length > 0 ? "?" : ""}${new URLSearchParams(query)}`;

/** @param {string} path @param {unknown} body */
export const post = (path, body) =>
  request(apiUrl(path), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });

/** @param {string} path @param {Query} [query] */
export function get(path, query = []) {
  const url = apiUrl(path, query);
  const answer = pending.get(url) ?? request(url).finally(() => pending.delete(url));
  pending.set(url, answer);
  return answer;
}

/** @type {(by: string[], scope: Query) => Query} */
export const metricQuery = (by, scope) => (by.length > 0 ? [["by", by.join(",")], ...scope] : scope);

/** @type {(name: string, by: string[], scope?: Query) => Promise<Answer<Estimate, Metric>>} */
const metric = (name, by, scope = []) => get(`metrics/${encodeURIComponent(name)}`, metricQuery(by, scope));

export const api = {
  metric,
  /** What a token allows; by default the one that is kept. @type {(token?: string) => Promise<import("./access.js").Grant>} */
  access: (token) => request(ACCESS, { headers: bearer(token) }),
  /** @type {() => Promise<Answer<Source, Store>>} */
  store: () => get("store"),
  /** @type {() => Promise<Answer<Metric>>} */
  metrics: () => get("metrics"),
  /**
   * Which weeks, models or projects have any work: a prompt, a response or a call.
   * @type {(by: string[], scope?: Query) => Promise<Answer<import("#api").Activity>>}
   */
  activity: (by, scope = []) => get("activity", metricQuery(by, scope)),
  /** @type {(baseline: string | null, scope: Query) => Promise<Answer<Ratio, { baseline: string | null }>>} */
  ratios: (baseline, scope) => get("ratios", baseline ? [["baseline", baseline], ...scope] : scope),
  /** @type {(period: Query) => Promise<Answer<Finding, Scan>>} */
  regressions: (period) => get("regressions", period),
  /** @type {(from: string, to: string, scope: Query) => Promise<Answer<Figures, Slices>>} */
  compare: (from, to, scope) => get("compare", [["from", from], ["to", to], ...scope]),
  /** @type {(by: string, scope: Query) => Promise<Answer<Spend, import("#api").SpendTotals>>} */
  spend: (by, scope) => get("spend", [["by", by], ...scope]),
  /** @type {(scope: Query) => Promise<Answer<Edge, NetworkSummary>>} */
  network: (scope) => get("network", scope),
  /** @type {(scope: Query) => Promise<Answer<ContextPart, ContextSummary>>} */
  context: (scope) => get("context", scope),
  /** @type {(query: string) => Promise<Answer<Record<string, unknown>>>} */
  sql: (query) => post("sql", { query }),
};

/**
 * @template T
 * @typedef {{ data?: T, error?: string, isLoading: boolean, retry: () => void }} Loading
 */

/**
 * Loads again whenever `inputs` differ as JSON. The last answer stays meanwhile, so that the page does not jump,
 * and an answer that a newer request has overtaken is dropped.
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} inputs
 * @returns {Loading<T>}
 */
export function useAnswer(load, inputs) {
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState(/** @type {{ key?: string, data?: T, error?: string }} */ ({}));
  const key = JSON.stringify([attempt, inputs]);
  useEffect(() => {
    let isCurrent = true;
    load().then(
      (data) => isCurrent && setLast({ key, data }),
      (error) => isCurrent && setLast({ key, error: error.message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [key]);
  const isLoading = last.key !== key;
  return {
    data: last.data,
    error: isLoading ? undefined : last.error,
    isLoading,
    retry: () => setAttempt(attempt + 1),
  };
}
