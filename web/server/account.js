// Who is using the page. A person gives a token, or signs in at the company's OpenID Connect issuer, by the
// authorization code flow with PKCE. The token lasts as long as the tab.

import { button, make } from "../common/dom.js";
import { ask } from "../page/dialog.js";
import { forgetDrafts, hasDrafts } from "../page/drafts.js";
import { messageOf } from "../page/task.js";

/** @typedef {{issuer: string | null, client_id: string | null}} SignIn */
/** @typedef {{state: string, verifier: string, hash: string, tokenUrl: string, client: string}} Attempt */

/** @param {ArrayBuffer | Uint8Array} bytes */
const base64url = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
const randomText = () => base64url(crypto.getRandomValues(new Uint8Array(32)));
const pageAddress = () => location.origin + location.pathname;

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function fetchJson(url, options) {
  const response = await fetch(url, options);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error_description ?? body.error ?? `The answer was ${response.status}.`);
  return body;
}

/** @param {string} token */
const userOf = (token) => fetchJson("api/v1/me", { headers: { Authorization: `Bearer ${token}` } });

/**
 * @param {string} issuer
 * @param {string} client
 */
async function leaveForIssuer(issuer, client) {
  const found = await fetchJson(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
  const url = new URL(found.authorization_endpoint);
  if (!/^https?:$/.test(url.protocol)) throw new Error("The issuer's address is not one of the web.");
  /** @type {Attempt} */
  const attempt = {
    state: randomText(),
    verifier: randomText(),
    hash: location.hash,
    tokenUrl: found.token_endpoint,
    client,
  };
  sessionStorage.setItem("attempt", JSON.stringify(attempt));
  const fields = {
    response_type: "code",
    client_id: client,
    redirect_uri: pageAddress(),
    scope: "openid email",
    state: attempt.state,
    nonce: randomText(),
    code_challenge: base64url(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier))),
    code_challenge_method: "S256",
    // The issuer remembers the last person, who would otherwise be signed in again at once.
    ...(sessionStorage.getItem("signed out") && { prompt: "login" }),
  };
  for (const [name, value] of Object.entries(fields)) url.searchParams.set(name, value);
  location.assign(url);
}

export class Account {
  #name = make("span", "user");
  element = make(
    "span",
    { className: "account", hidden: true },
    this.#name,
    button("Sign out", () => this.#signOut(), "link sign-out"),
  );
  /** @type {Promise<void> | null} */
  #signingIn = null;
  /** This is why the last attempt at the issuer failed. */
  #failure = "";

  get token() {
    return sessionStorage.getItem("token");
  }

  /** Finishes signing in, if the issuer has just sent the person back. */
  async resume() {
    /** @type {Attempt | null} */
    const attempt = JSON.parse(sessionStorage.getItem("attempt") ?? "null");
    const answer = new URLSearchParams(location.search);
    if (attempt && answer.get("state") === attempt.state) {
      sessionStorage.removeItem("attempt");
      history.replaceState(null, "", pageAddress() + attempt.hash);
      await this.#redeem(attempt, answer).catch((error) => (this.#failure = `Signing in failed: ${messageOf(error)}`));
    }
    this.#showName();
  }

  /**
   * @param {Attempt} attempt
   * @param {URLSearchParams} answer
   */
  async #redeem({ tokenUrl, client, verifier }, answer) {
    const code = answer.get("code");
    if (!code) throw new Error(answer.get("error_description") ?? answer.get("error") ?? "the issuer gave no code");
    const fields = { grant_type: "authorization_code", code, client_id: client, code_verifier: verifier };
    const body = new URLSearchParams({ ...fields, redirect_uri: pageAddress() });
    const { id_token: token } = await fetchJson(tokenUrl, { method: "POST", body });
    // Someone whom the issuer knows, and the service does not, is told so and can sign in as another.
    sessionStorage.setItem("signed out", "yes");
    await userOf(token);
    sessionStorage.setItem("token", token);
    sessionStorage.removeItem("signed out");
  }

  async #showName() {
    const { token } = this;
    this.element.hidden = token === null;
    if (token === null) return;
    // A token that is refused here is asked for again by the first call that needs one.
    const user = await userOf(token).catch(() => null);
    if (token === this.token) this.#name.textContent = user?.name ?? "";
  }

  /** @param {string | null} refused */
  async signIn(refused) {
    // Several calls may be refused at once, and one answer serves them all.
    if (this.token !== refused) return;
    await (this.#signingIn ??= this.#ask(refused !== null).finally(() => (this.#signingIn = null)));
  }

  /** @param {boolean} wasRefused */
  async #ask(wasRefused) {
    /** @type {SignIn} */
    const { issuer, client_id: client } = await fetchJson("api/v1/sign-in");
    const reason = wasRefused
      ? "That token was refused, or it has run out."
      : "This service needs to know who you are.";
    const why = make("p", { role: "status" }, this.#failure || reason);
    const leave = () =>
      leaveForIssuer(issuer ?? "", client ?? "").catch(
        (error) => (why.textContent = `The issuer cannot be reached: ${messageOf(error)}`),
      );
    const token = make("input", { type: "password", name: "token", required: true, autocomplete: "off" });
    const company = issuer && button(`Sign in at ${new URL(issuer).host}`, leave, "primary issuer");
    const isGiven = await ask(
      "Sign in",
      "Continue",
      why,
      company,
      make("label", "", issuer ? "Or give a token" : "Token", token),
    );
    if (!isGiven) throw new Error("You are not signed in.");
    // A header cannot hold other characters, and a token that fetch refused would never be asked for again.
    sessionStorage.setItem("token", token.value.replace(/[^ -~]/g, "").trim());
    this.#failure = "";
    this.#showName();
  }

  /** The next person at this browser finds nothing of the last. */
  async #signOut() {
    const loss = make("p", "", "The choices and the unsent comments that this browser keeps for you will be deleted.");
    if (hasDrafts() && !(await ask("Sign out?", "Sign out", loss))) return;
    await forgetDrafts();
    sessionStorage.clear();
    sessionStorage.setItem("signed out", "yes");
    history.replaceState(null, "", pageAddress());
    location.reload();
  }
}
