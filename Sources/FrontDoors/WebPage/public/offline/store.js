// The downloads of this browser, in its cache storage: songs, covers, and the lists that they belong to.

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {"song" | "cover" | "list"} Kind */

/** The name and the keys are stored on users' devices, so they must stay as they are. */
const CACHE = "nightjar-downloads";
const FACTS_HEADER = "Nightjar-Facts";

/** @type {Set<string>} The addresses of all that is stored. */
const stored = new Set();
/** @type {Map<string, Promise<string>>} The object URLs of covers. */
const coverURLs = new Map();

/** @param {Kind} kind @param {string} key */
const addressOf = (kind, key) => new URL(`downloads/${kind}?${new URLSearchParams({ key })}`, location.href).href;

/** @param {Kind} kind @param {string} key */
export const has = (kind, key) => stored.has(addressOf(kind, key));

/** @param {Kind} kind */
export const keysOf = (kind) =>
  [...stored]
    .map((address) => new URL(address))
    .filter(({ pathname }) => pathname.endsWith(`/${kind}`))
    .map(({ searchParams }) => searchParams.get("key") ?? "");

/** @param {Kind} kind @param {string} key */
export const read = async (kind, key) =>
  has(kind, key) ? (await caches.open(CACHE)).match(addressOf(kind, key)) : undefined;

/** @param {Kind} kind @param {string} key @param {Response} content */
export async function write(kind, key, content) {
  await (await caches.open(CACHE)).put(addressOf(kind, key), content);
  stored.add(addressOf(kind, key));
}

/** @param {Kind} kind @param {string} key */
export async function erase(kind, key) {
  stored.delete(addressOf(kind, key));
  await (await caches.open(CACHE)).delete(addressOf(kind, key));
}

/** Learns what is stored, which another tab may have changed. */
export async function takeStock() {
  const requests = await (await caches.open(CACHE)).keys();
  stored.clear();
  for (const { url } of requests) stored.add(url);
}

/** @param {Fields} song */
export const isKept = (song) => has("song", song.file);

/** @param {Fields} song @param {Blob} sound @param {Fields} facts */
export const keepSong = (song, sound, facts) =>
  write("song", song.file, new Response(sound, { headers: { [FACTS_HEADER]: `${new URLSearchParams(facts)}` } }));

/** @param {Fields} song @returns {Promise<{sound: Blob, facts: Fields} | undefined>} */
export async function keptSong(song) {
  const response = await read("song", song.file).catch(() => undefined);
  const sound = await response?.blob().catch(() => undefined);
  return sound && { sound, facts: Object.fromEntries(new URLSearchParams(response?.headers.get(FACTS_HEADER) ?? "")) };
}

/**
 * Undefined at once unless it is stored.
 * @param {string} key
 */
export function keptCover(key) {
  if (!has("cover", key)) return undefined;
  const load = async () => URL.createObjectURL((await (await read("cover", key))?.blob()) ?? new Blob());
  if (!coverURLs.has(key)) coverURLs.set(key, load());
  return coverURLs.get(key);
}
