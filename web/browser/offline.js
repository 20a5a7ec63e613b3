// The service worker, which keeps the page's files so that it works with no network. It stands at the
// top of the built page, beside `build.js`, which lists those files.

importScripts("build.js");

const scope = /** @type {ServiceWorkerGlobalScope & {build: {id: string, files: string[]}}} */ (
  /** @type {unknown} */ (self)
);
// Several copies of the page may share one host.
const PREFIX = `xldiff ${scope.registration.scope} `;
const CACHE = PREFIX + scope.build.id;
const URLS = ["./", ...scope.build.files].map((path) => new URL(path, scope.registration.scope).href);

// A new build waits until no tab has the old one, so that no tab mixes the two.
scope.addEventListener("install", (event) => {
  const requests = URLS.map((url) => new Request(url, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
});

async function takeOver() {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(earlier.map((name) => caches.delete(name)));
  await scope.clients.claim();
}

scope.addEventListener("activate", (event) => event.waitUntil(takeOver()));

scope.addEventListener("fetch", (event) => {
  const [url] = event.request.url.split(/[?#]/);
  if (!URLS.includes(url)) return;
  const kept = caches.match(url, { cacheName: CACHE });
  // Some hosts redirect `index.html`, and a browser refuses a kept redirect as a page.
  event.respondWith(kept.then((found) => (found ? new Response(found.body, found) : fetch(event.request))));
});
