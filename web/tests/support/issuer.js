// An OpenID Connect issuer on loopback. It prints its URL, and ends when its input closes.
//
// The client `xldiff` signs people in, and is sent back to the address in the first argument. Any name is accepted, and
// its email is NAME@example.com. The client `ci`, with the secret `ci`, gets a token for `resource=urn:AUDIENCE`.
// `/rotate` replaces the key, and `/clock?seconds=N` sets the clock forward or back. `/redirect?uri=…` gives the
// address later, for a service that has to know the issuer first.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

// The provider's notices would come before the URL.
console.info = console.warn = () => {};

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${server.address().port}`;

let redirectUri = process.argv[2] ?? url;

function newProvider() {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  return new Provider(url, {
    jwks: { keys: [{ ...key, kid: randomUUID() }] },
    // Over plain http, Firefox refuses the default, which is `SameSite=None`.
    cookies: { keys: [randomUUID()], long: { sameSite: "lax" } },
    clients: [
      { client_id: "xldiff", token_endpoint_auth_method: "none", redirect_uris: [redirectUri] },
      {
        client_id: "ci",
        client_secret: "ci",
        grant_types: ["client_credentials"],
        redirect_uris: [],
        response_types: [],
      },
    ],
    clientBasedCORS: () => true,
    claims: { email: ["email", "email_verified"] },
    conformIdTokenClaims: false,
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true }),
    }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, resource) => ({
          scope: "",
          audience: resource.replace("urn:", ""),
          accessTokenFormat: "jwt",
        }),
      },
    },
  });
}

async function signIn(request, response) {
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end(
      '<title>Sign in</title><form method="post"><input name="login"><button>Sign in</button></form>',
    );
  }
  const accountId = new URLSearchParams(await text(request)).get("login");
  const grant = new provider.Grant({ accountId, clientId: "xldiff" });
  grant.addOIDCScope("openid email");
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

let provider = newProvider();
const trueNow = Date.now;

server.on("request", (request, response) => {
  const { pathname, searchParams } = new URL(request.url, url);
  if (pathname.startsWith("/interaction/")) return signIn(request, response);
  if (pathname === "/redirect") redirectUri = searchParams.get("uri");
  if (pathname === "/rotate" || pathname === "/redirect") provider = newProvider();
  else if (pathname === "/clock") Date.now = () => trueNow() + 1000 * Number(searchParams.get("seconds"));
  else return provider.callback()(request, response);
  response.end();
});

console.log(url);
process.stdin.on("end", () => process.exit()).resume();
