/** The sign-in form, who is signed in, and what stands in for a part that their token does not allow. */

/** @import { Grant, Need } from "../lib/access.js" */

import { useContext, useState } from "/vendor/preact/hooks.js";
import { Access, AskToSignIn, lacksKey } from "../lib/access.js";
import { api } from "../lib/api.js";
import { html } from "../lib/html.js";
import { isWellFormed, keepToken, linkedKey, signOut } from "../lib/token.js";
import { Empty } from "./states.js";

const UNKNOWN = "That token or key is unknown, or was revoked.";

/** @param {{ onDone: () => void, onCancel?: () => void }} props */
export function SignIn({ onDone, onCancel }) {
  const [problem, setProblem] = useState("");
  const submit = async (/** @type {SubmitEvent & { currentTarget: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const token = String(form.get("token")).trim();
    if (!isWellFormed(token)) return setProblem(UNKNOWN);
    try {
      const { name, role } = await api.access(token);
      if (name === null) return setProblem(UNKNOWN);
      if (role === "send") return setProblem("That token only sends sessions. These pages need a read or full token.");
      keepToken(token, form.has("stay"));
      onDone();
    } catch (error) {
      setProblem(/** @type {Error} */ (error).message);
    }
  };
  return html`<main class="wrap alone">
    <form class="card welcome" method="post" onSubmit=${submit}>
      <h1>Sign in to Tracewheel</h1>
      <p class="muted">If this is your store, <code>tracewheel tokens owner</code> prints your key.</p>
      <p class="muted">For anyone else, its owner makes a token with <code>tracewheel tokens create</code>.</p>
      <label class="field active wide">
        <span>Token or key</span>
        <input type="password" name="token" autocomplete="current-password" required autofocus />
      </label>
      <label><input type="checkbox" name="stay" /> Stay signed in on this browser</label>
      ${problem && html`<p class="bad" role="alert">${problem}</p>`}
      <button class="button primary">Sign in</button>
      ${onCancel && html`<button type="button" class="text-button" onClick=${onCancel}>Back to the numbers</button>`}
    </form>
  </main>`;
}

/** @param {{ look: string }} props */
const EnterKey = ({ look }) => html`<button class=${look} onClick=${useContext(AskToSignIn)}>Enter the key</button>`;

/** @param {{ grant: Grant }} props */
export const NumbersOnly = ({ grant }) =>
  lacksKey(grant) &&
  html`<aside class="banner plain" aria-label="Not signed in">
    <p class="wrap">
      ${linkedKey !== null && html`<strong>That link's key is not this store's.</strong>`}
      <span>You see numbers only. For transcripts, SQL and cases, open the link that <code>tracewheel serve</code> printed.</span>
      <${EnterKey} look="text-button" />
    </p>
  </aside>`;

/** The demo has nobody signed in. @param {Grant} grant */
export const SignedIn = ({ name, role, projects }) =>
  name !== null &&
  html`<aside class="account" aria-label="Signed in">
    <span>
      <strong>${name}</strong> sees ${role === "read" ? "the metrics" : "everything"}
      ${projects.length > 0 && ` of ${projects.join(", ")} only`}
    </span>
    <button class="text-button" onClick=${signOut}>Sign out</button>
  </aside>`;

const NeedsKey = () =>
  html`<${Empty} title="This needs the owner's key">
    <p>It can show prompts, paths or commands, which other accounts on this machine may not read.</p>
    <p>Open the link that <code>tracewheel serve</code> printed, or run <code>tracewheel tokens owner</code>.</p>
    <${EnterKey} look="button" />
  <//>`;

/** @param {{ need: Need }} props */
export const NotAllowed = ({ need }) =>
  lacksKey(useContext(Access)) ? html`<${NeedsKey} />` : html`<${NeedsToken} need=${need} />`;

/** @param {{ need: Need }} props */
const NeedsToken = ({ need }) =>
  need === "full"
    ? html`<${Empty} title="This needs a full token">
        <p>Yours reads metrics, but no transcripts, paths, commands or SQL.</p>
      <//>`
    : html`<${Empty} title="This needs a full token for all projects">
        <p>It belongs to the whole store, and can show any project's prompts or paths.</p>
      <//>`;
