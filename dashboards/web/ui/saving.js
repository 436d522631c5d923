/** Sends a change to the server, and tells how that went. */

import { useState } from "/vendor/preact/hooks.js";
import { html } from "../lib/html.js";

/**
 * `send` tells whether it was saved, and `failure` shows why not.
 * @template {unknown[]} Asked
 * @param {(...asked: Asked) => Promise<void>} save
 */
export function useSaving(save) {
  const [isSaving, setSaving] = useState(false);
  const [reason, setReason] = useState("");
  const send = async (/** @type {Asked} */ ...asked) => {
    setSaving(true);
    setReason("");
    try {
      await save(...asked);
      return true;
    } catch (error) {
      setReason(/** @type {Error} */ (error).message);
      return false;
    } finally {
      setSaving(false);
    }
  };
  return { send, isSaving, failure: reason && html`<p class="bad" role="alert">Not saved: ${reason}</p>` };
}
