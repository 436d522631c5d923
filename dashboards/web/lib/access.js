/** What the token allows. The server decides; the pages only avoid asking for what it would refuse. */

/** @typedef {{ name: string | null, role: "send" | "read" | "full" | null, projects: string[] }} Grant */
/** @typedef {"full" | "whole store"} Need */

import { useContext } from "/vendor/preact/hooks.js";
import { createContext } from "/vendor/preact/preact.js";

export const Access = createContext(/** @type {Grant} */ ({ name: null, role: null, projects: [] }));

/** Opens the sign-in form. */
export const AskToSignIn = createContext(() => {});

/** Whether this is someone on the server's machine who has not given the owner's key. @param {Grant} grant */
export const lacksKey = ({ name, role }) => name === null && role === "read";

/** @param {Grant} grant @param {Need} [need] */
export const allows = ({ role, projects }, need) =>
  !need || (role === "full" && (need === "full" || projects.length === 0));

/** @param {Need} [need] */
export const useAllows = (need) => allows(useContext(Access), need);

/** Those of the groupings that the token may use. The others are free text. @param {string[]} groupings */
export function useGroupings(groupings) {
  const isFull = useAllows("full");
  return groupings.filter((key) => isFull || !["branch", "pull_request"].includes(key));
}
