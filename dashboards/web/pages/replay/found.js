/** Shows where a text has what was searched for. */

import { createContext } from "/vendor/preact/preact.js";
import { html } from "../../lib/html.js";

const LEAD_CHARS = 12;

/** The text to mark in the passages below. */
export const Sought = createContext("");

/** It has one group, so splitting a text by it gives the matches at the odd places. @param {string} sought */
const patternOf = (sought) => new RegExp(`(${sought.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")})`, "iu");

/** Where the first match begins, or -1. @param {string | null} text @param {string} sought */
export const placeOf = (text, sought) => (sought && text ? text.search(patternOf(sought)) : -1);

/** @param {string} text @param {string} sought */
export const marked = (text, sought) =>
  sought ? text.split(patternOf(sought)).map((piece, index) => (index % 2 ? html`<mark>${piece}</mark>` : piece)) : text;

/** A text from just before its first match. @param {string} text @param {string} sought */
export function fromMatch(text, sought) {
  const start = placeOf(text, sought) - LEAD_CHARS;
  return start > 0 ? `…${text.slice(start)}` : text;
}
