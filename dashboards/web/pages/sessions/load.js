/** One page of sessions: the newest, or those that did most to a metric. */

/** @import { Estimate, Metric } from "#api" */
/** @import { ListedSession, Paged } from "#work" */
/** @import { Query } from "../../lib/api.js" */
/** @typedef {{ id: string, session?: ListedSession, estimate?: Estimate }} Row */

import { api, get } from "../../lib/api.js";
import { count } from "../../lib/format.js";

export const PAGE_ROWS = 25;
const MAX_MATCHES = 2000;

/** @param {Query} query @returns {Promise<Paged<ListedSession>>} */
const listed = (query) => get("sessions", query);

/** @param {number} offset @returns {Query} */
const paging = (offset) => [
  ["offset", String(offset)],
  ["limit", String(PAGE_ROWS)],
];

/**
 * A metric cannot search, so its ranking is narrowed here to the sessions that the list finds.
 * @param {Metric} metric @param {Query} filters @param {string} search @param {number} offset
 */
async function ranked(metric, filters, search, offset) {
  if (!search) {
    /** @type {Paged<Estimate>} */
    const page = await get(`metrics/${encodeURIComponent(metric.name)}`, [
      ["by", "session"],
      ...filters,
      ...paging(offset),
    ]);
    return { rows: page.rows, total: page.summary.total_rows, warnings: page.warnings };
  }
  const [all, found] = await Promise.all([
    api.metric(metric.name, ["session"], filters),
    listed([
      ["q", search],
      ["limit", String(MAX_MATCHES)],
    ]),
  ]);
  const ids = new Set(found.rows.map((row) => row.session_id));
  const rows = all.rows.filter((row) => ids.has(row.session ?? ""));
  const cut =
    found.summary.total_rows > MAX_MATCHES ? [`Only the newest ${count(MAX_MATCHES)} matches are ranked.`] : [];
  return { rows: rows.slice(offset, offset + PAGE_ROWS), total: rows.length, warnings: [...all.warnings, ...cut] };
}

/**
 * @param {Metric | undefined} metric @param {Query} filters @param {string} search @param {number} offset
 * @returns {Promise<{ rows: Row[], total: number, warnings: string[], metric?: Metric, search: string, offset: number }>}
 */
export async function loadSessions(metric, filters, search, offset) {
  if (!metric) {
    const { rows, summary, warnings } = await listed([["q", search], ...filters, ...paging(offset)]);
    return {
      rows: rows.map((session) => ({ id: session.session_id, session })),
      total: summary.total_rows,
      warnings,
      search,
      offset,
    };
  }
  const { rows, ...rest } = await ranked(metric, filters, search, offset);
  /** @type {Query} */
  const ids = rows.map((row) => ["where", `session=${row.session}`]);
  const sessions = rows.length > 0 ? (await listed([["q", search], ...ids])).rows : [];
  const join = (/** @type {Estimate} */ estimate) => ({
    id: estimate.session ?? "",
    session: sessions.find((session) => session.session_id === estimate.session),
    estimate,
  });
  return { rows: rows.map(join), metric, search, offset, ...rest };
}
