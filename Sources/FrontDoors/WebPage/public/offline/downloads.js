// Takes albums and playlists along. A download that is cut off goes on when the page next reaches the server.
import { announce, onChange } from "../news.js";
import { fetchPlayable, isStation } from "../playback/streams.js";
import { fetchFacts } from "../playback/tracks.js";
import { Unreachable, connection, request } from "../server/protocol.js";
import { KEPT_COVER_SIZES, coverKey, serverCover } from "../ui/covers.js";
import { explain } from "../ui/explain.js";
import { titleOf } from "../ui/format.js";
import { erase, has, isKept, keepSong, keysOf, read, takeStock, write } from "./store.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/**
 * @typedef {object} Download It is stored as JSON on users' devices, so its fields must stay as they are.
 * @property {string} id The address of its screen.
 * @property {"album" | "playlist"} kind
 * @property {string} name
 * @property {string} artist
 * @property {Fields[]} songs
 */

/** @type {Map<string, Download>} By id. */
export const downloads = new Map();
/** @type {Map<string, string>} Why a song could not be fetched, by its URI. It is tried again on request. */
const failures = new Map();
let fetching = new AbortController();

/** @param {Download} download */
export function progressOf({ songs }) {
  const missing = songs.filter((song) => !isKept(song));
  const failed = missing.filter(({ file }) => failures.has(file));
  return {
    done: songs.length - missing.length,
    isComplete: missing.length === 0,
    isUnderWay: missing.length > failed.length,
    problem: failed[0] && failures.get(failed[0].file),
  };
}

/**
 * Adds a download, or brings its list and the files that have changed up to date.
 * @param {Download} wanted
 */
export async function keep(wanted) {
  const download = { ...wanted, songs: wanted.songs.filter((song) => !isStation(song)) };
  // Otherwise the browser may clear it away when space runs short.
  navigator.storage?.persist?.();
  const dates = new Map(downloads.get(download.id)?.songs.map((song) => [song.file, song["Last-Modified"]]));
  const changed = download.songs.filter(
    (song) => (dates.get(song.file) ?? song["Last-Modified"]) !== song["Last-Modified"],
  );
  for (const { file } of changed) await erase("song", file);
  await write("list", download.id, new Response(JSON.stringify(download)));
  failures.clear();
  await sweep();
}

/** @param {string} id */
export async function discard(id) {
  await erase("list", id);
  await sweep();
}

/** Reads the lists, and fetches what they lack. */
export async function loadDownloads() {
  await takeStock();
  const lists = await Promise.all(keysOf("list").map(async (id) => (await read("list", id))?.json()));
  downloads.clear();
  for (const list of lists.filter(Boolean)) downloads.set(list.id, list);
  announce("downloads");
  fetchMissing();
}

/** Erases the songs and covers that no list has any more. */
async function sweep() {
  fetching.abort();
  await loadDownloads();
  const songs = [...downloads.values()].flatMap((download) => download.songs);
  const wanted = {
    song: new Set(songs.map(({ file }) => file)),
    cover: new Set(songs.flatMap((song) => KEPT_COVER_SIZES.map((size) => coverKey(song, size)))),
  };
  for (const kind of /** @type {const} */ (["song", "cover"])) {
    for (const key of keysOf(kind)) if (!wanted[kind].has(key)) await erase(kind, key);
  }
  announce("downloads");
}

async function fetchMissing() {
  fetching.abort();
  const { signal } = (fetching = new AbortController());
  for (const song of [...downloads.values()].flatMap((download) => download.songs)) {
    if (signal.aborted || connection.isAway) return;
    if (isKept(song) || failures.has(song.file)) continue;
    try {
      await fetchSong(song, signal);
    } catch (error) {
      if (signal.aborted) return;
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      const reason = error instanceof Unreachable ? "The transfer broke off." : explain(error);
      const problem = isFull ? "This device has no more room for downloads." : `“${titleOf(song)}”: ${reason}`;
      const hopeless = isFull ? [...downloads.values()].flatMap((download) => download.songs) : [song];
      for (const { file } of hopeless) failures.set(file, problem);
    }
    announce("downloads");
  }
}

/** @param {Fields} song @param {AbortSignal} signal */
async function fetchSong(song, signal) {
  const facts = await fetchFacts(song);
  for (const size of KEPT_COVER_SIZES.filter((size) => !has("cover", coverKey(song, size)))) {
    const cover = await request(serverCover(song, size), { signal });
    if (cover.status === 200) await write("cover", coverKey(song, size), cover);
  }
  const sound = await fetchPlayable(song, facts, { signal });
  if (sound) await keepSong(song, sound, facts);
}

onChange(["connection"], () => {
  failures.clear();
  return fetchMissing();
});
