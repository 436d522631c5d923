/** Sends a decision about a piece of advice. */

/** @typedef {(action: "adopt" | "dismiss" | "reopen", body: object) => Promise<void>} Decide */

import { useState } from "/vendor/preact/hooks.js";
import { html } from "../../lib/html.js";

/** `send` tells whether it was saved, and `failure` shows why not. @param {Decide} decide */
export function useDecision(decide) {
  const [isSaving, setSaving] = useState(false);
  const [reason, setReason] = useState("");
  const send = async (/** @type {Parameters<Decide>} */ ...asked) => {
    setSaving(true);
    setReason("");
    try {
      await decide(...asked);
      return true;
    } catch (error) {
      setReason(/** @type {Error} */ (error).message);
      return false;
    } finally {
      setSaving(false);
    }
  };
  return { send, isSaving, failure: reason && html`<p class="not-saved" role="alert">Not saved: ${reason}</p>` };
}
