/**
 * The token or the owner's key that the pages send. It is no cookie, since a browser sends those by itself, and to
 * every port of a host.
 * Only this origin's scripts can read it, and the content security policy lets them talk to no other.
 */

const KEY = "tracewheel-token";

/** @template T @param {() => T} use */
function inStorage(use) {
  try {
    return use();
  } catch {
    // In a browser that blocks storage, a sign-in lasts until the page is loaded again.
    return null;
  }
}

let current = inStorage(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));

/** @returns {Record<string, string>} */
export const bearer = (token = current) => (token ? { authorization: `Bearer ${token}` } : {});

function forget() {
  current = null;
  inStorage(() => localStorage.removeItem(KEY));
  // The tab also keeps drafts of cases, which quote logs.
  inStorage(() => sessionStorage.clear());
}

/** @param {string} token @param {boolean} outlivesTab */
export function keepToken(token, outlivesTab) {
  current = token;
  inStorage(() => {
    // Removing it from both first would sign out the other tabs that have the same token.
    (outlivesTab ? sessionStorage : localStorage).removeItem(KEY);
    (outlivesTab ? localStorage : sessionStorage).setItem(KEY, token);
  });
}

const inAddress = () => new URLSearchParams(location.hash.slice(1)).get("key");

/** The owner's key, if the page was opened from the link that `serve` prints. It leaves the address at once. */
export const linkedKey = inAddress();
if (linkedKey !== null) history.replaceState(null, "", location.pathname + location.search);

// A browser does not load the page again when the link is pasted into a tab that already shows it.
addEventListener("hashchange", () => inAddress() !== null && location.reload());

/** A header cannot hold every character. @param {string} token */
export const isWellFormed = (token) => /^\w+$/.test(token);

/** Loading the page again drops all that the token was shown. */
export function signOut() {
  forget();
  location.reload();
}

// A sign-out in one tab is one in every tab that shared the token.
addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (key === KEY && oldValue === current && newValue === null) signOut();
});
