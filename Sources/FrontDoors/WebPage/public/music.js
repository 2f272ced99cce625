// What can be played: a song, an album, a list or a playlist.
import { having, quote, records, run } from "./server/protocol.js";

/** @typedef {import("./server/protocol.js").Fields} Fields */
/**
 * @typedef {object} Music
 * @property {string} name
 * @property {["uri" | "filter" | "playlist", string]} [source] How the server's commands name all of it.
 * @property {boolean} [isSorted] Its order is not that of its source.
 * @property {(start: number, end: number) => Promise<Fields[]>} songs
 * @property {(count: number) => Promise<Fields[]>} sample Some of its songs, in a random order.
 */
/** @typedef {{file: string, index: number} | "top" | "shuffled"} Start */

/** The most songs that the page itself takes from a list in order to play them. */
export const MOST_SONGS = 2000;
/** The end of a window that takes all songs. */
export const EVERYTHING = 2 ** 31 - 1;

/** @template Item @param {Item[]} items */
export const shuffled = (items) =>
  items
    .map((item) => ({ item, key: Math.random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);

/** @param {string} id */
export const albumFilter = (id) => `(albumid == ${quote(id)})`;

/** @param {string} name */
export const artistFilter = (name) => `(${having({ AlbumArtist: name })} OR ${having({ Artist: name })})`;

/** @param {string} name @param {Fields[]} songs @returns {Music} */
export const musicOf = (name, songs) => ({
  name,
  songs: async (start, end) => songs.slice(start, end),
  sample: async (count) => shuffled(songs).slice(0, count),
});

/**
 * @param {string} name
 * @param {string} filter Empty for the whole library.
 * @param {string} [sort]
 * @returns {Music}
 */
export function musicMatching(name, filter, sort) {
  /** @param {string | undefined} order @param {string} window */
  const list = async (order, window) => {
    const options = [...(filter ? [filter] : []), ...(order ? ["sort", order] : []), "window", window];
    return records(await run("listsongs", ...options), "file");
  };
  return {
    name,
    source: filter ? ["filter", filter] : ["uri", ""],
    isSorted: Boolean(sort),
    songs: (start, end) => list(sort, `${start}:${end}`),
    sample: (count) => list("random", `0:${count}`),
  };
}

/** @param {string} name @param {string} folder */
export const musicInFolder = (name, folder) => musicMatching(name, folder && `(base ${quote(folder)})`);

/** @param {string} name @returns {Music} */
export function musicInPlaylist(name) {
  const list = async (/** @type {string} */ window) => records(await run("listplaylistinfo", name, window), "file");
  return {
    name,
    source: ["playlist", name],
    songs: (start, end) => list(`${start}:${end}`),
    sample: async (count) => shuffled(await list("0:")).slice(0, count),
  };
}

/**
 * Where the part of a long list begins that is played around this index.
 * @param {number} index
 */
export const startOfPart = (index) => (index < MOST_SONGS / 2 ? 0 : index);

/**
 * The songs to queue, and the index of the one to begin with.
 * @param {Music} music
 * @param {Start} start
 */
export async function songsToPlay(music, start) {
  const from = typeof start === "string" ? 0 : startOfPart(start.index);
  const songs = await (start === "shuffled" ? music.sample(MOST_SONGS) : music.songs(from, from + MOST_SONGS));
  if (songs.length === 0) throw new Error("There is nothing to play in there.");
  if (typeof start === "string") return { songs, index: 0 };
  // The list may have changed since it was drawn.
  const isStillThere = songs[start.index - from]?.file === start.file;
  const index = isStillThere ? start.index - from : songs.findIndex(({ file }) => file === start.file);
  return { songs, index: Math.max(0, index) };
}
