/** Sizes short enough for a narrow column. */

import { UNKNOWN } from "./format.js";

/** Kept, since making one for each cell would slow a scroll. */
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number | null} value */
export const tokens = (value) => (value === null ? UNKNOWN : COMPACT.format(value));

/** @param {number | null} ms */
export function elapsed(ms) {
  if (ms === null || !Number.isFinite(ms)) return UNKNOWN;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return hours > 0 ? `${hours}h ${minutes}m` : `${minutes}m ${seconds % 60}s`;
}
