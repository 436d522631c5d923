import { html } from "../lib/html.js";

const PATHS = {
  advice: "M6 12v-1.5a4.3 4.3 0 1 1 4 0V12Zm.5 2.3h3",
  cases: "M4 2h8v12l-4-3-4 3Z",
  cost: "M8 2a6 6 0 1 0 6 6H8Zm2.5-.2v3.7h3.7a6 6 0 0 0-3.7-3.7Z",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  explore: "M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0m7.8 3.3L14 14",
  filter: "M2 4h12M4.5 8h7M7 12h2",
  health: "M1.5 8h3L6 3.5l3.5 9L11.5 8h3",
  models: "M8 1.8 13.5 5v6L8 14.2 2.5 11V5ZM2.5 5 8 8l5.5-3M8 8v6",
  sessions: "M2.5 3h11v8H7l-3 2.5V11H2.5Z",
  week: "M2.5 3.5h11v10h-11Zm0 3.2h11M5.5 2v3m5-3v3",
  back: "M10 3 5 8l5 5",
  chart: "M2 11.5 6 7l3 2.5L14 4",
  check: "m3.5 8.5 3 3 6-7",
  question: "M5.5 6a2.5 2.5 0 1 1 3.7 2.2C8.4 8.6 8 9 8 10m0 2.5v.1",
  swap: "M3 5.5h10L10.5 3M13 10.5H3L5.5 13",
  close: "m4 4 8 8m0-8-8 8",
  forward: "m6 3 5 5-5 5",
  moon: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7Z",
  sun: "M5 8a3 3 0 1 0 6 0 3 3 0 1 0-6 0m3-7v1m0 12v1M1 8h1m12 0h1M3 3l.8.8m8.4 8.4.8.8M3 13l.8-.8m8.4-8.4L13 3",
  table: "M2.5 3h11v10h-11Zm0 3.3h11m-11 3.4h11M6.5 3v10",
  warning: "M8 2.2 14.3 13H1.7ZM8 6.5V9m0 2v.1",
};

/** @param {{ name: keyof typeof PATHS }} props */
export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
