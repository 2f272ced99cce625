// Keeps the page's own files on the device. The server puts `PAGE` before this text, with their names and version.
/* global PAGE */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PREFIX = "nightjar-page-";
const CACHE = PREFIX + PAGE.version;
const ADDRESSES = PAGE.files.map((name) => new URL(name, worker.registration.scope).href);

async function keepFiles() {
  const cache = await caches.open(CACHE);
  // One at a time, so that they do not hold up the page that has just opened.
  for (const address of ADDRESSES) await cache.add(address);
  await worker.skipWaiting();
}

async function dropOlderFiles() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {string} address @param {Request} request */
const keptOrFetched = async (address, request) => (await caches.match(address, { cacheName: CACHE })) ?? fetch(request);

worker.addEventListener("install", (event) => event.waitUntil(keepFiles()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderFiles()));
worker.addEventListener("fetch", (event) => {
  const path = event.request.url.replace(/[?#].*/, "");
  const address = path === worker.registration.scope ? `${path}index.html` : path;
  if (ADDRESSES.includes(address)) event.respondWith(keptOrFetched(address, event.request));
});
