/** A week's scan and what was acknowledged, which change together. */

/** @import { Alert, Answer, Finding, Scan } from "#api" */
/** @import { Loading } from "../../lib/api.js" */

/**
 * @typedef {object} Review
 * @property {Loading<Answer<Finding, Scan>>} scan
 * @property {Loading<Answer<Alert>>} alerts
 * @property {boolean} mayChange whether the token allows `change`
 * @property {boolean} isLoading a change made now could be missed by an answer that is on its way
 * @property {(control: Element, action: "ack" | "undo", body: object) => Promise<void>} change
 */

import { useLayoutEffect } from "/vendor/preact/hooks.js";
import { useAllows } from "../../lib/access.js";
import { api, get, post, useAnswer } from "../../lib/api.js";
import { timelessScope } from "../../lib/scope.js";

/** @param {URLSearchParams} route @param {string | null} week null for the scan's own choice @returns {Review} */
export function useReview(route, week) {
  const scope = timelessScope(route);
  /** @type {import("../../lib/api.js").Query} */
  const query = [["week", week ?? ""], ["window", route.get("window") ?? "1"], ...scope];
  // Asked for at once, or it would queue behind the charts. The line below joins that request, and reports a failure.
  useLayoutEffect(() => void api.regressions(query).catch(() => {}), [JSON.stringify(query)]);
  const scan = useAnswer(() => api.regressions(query), query);
  const alerts = useAnswer(() => get("alerts", scope), scope);
  /** @type {Review["change"]} */
  const change = async (control, action, body) => {
    const part = control.closest("[tabindex]");
    await post(`alerts/${action}`, body);
    scan.retry();
    alerts.retry();
    // The control is about to go, and the keyboard would lose its place with it.
    if (part instanceof HTMLElement) part.focus({ preventScroll: true });
  };
  return { scan, alerts, mayChange: useAllows("whole store"), isLoading: scan.isLoading || alerts.isLoading, change };
}
