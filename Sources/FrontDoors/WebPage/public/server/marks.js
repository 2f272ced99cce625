// Likes and ratings. They are stickers, which other clients and apps share.
import { fields, orNothing, run, runAll } from "./protocol.js";

/** @typedef {["song" | "filter", string]} Marked A song by its URI, or an album by its filter. */

export const LIKED_SONGS = '(sticker:like == "2")';

/** @param {Marked} marked @param {string} name @param {number} value Zero takes the sticker away. */
const mark = (marked, name, value) =>
  value ? run("sticker", "set", ...marked, name, value) : run("sticker", "delete", ...marked, name).catch(orNothing);

/** @param {Marked} marked @param {boolean} isLiked */
export const setLiked = (marked, isLiked) => mark(marked, "like", isLiked ? 2 : 0);

/** @param {Marked} marked @param {number} stars */
export const setStars = (marked, stars) => mark(marked, "rating", 2 * stars);

/**
 * Undefined for a song that is not in the library, and if the server does not tell.
 * @param {string} file
 */
export async function marksOfSong(file) {
  const [reply] = await runAll([["songinfo", file]], { isQuiet: true }).catch(() => []);
  return reply && { isLiked: fields(reply).liked === "1", stars: Number(fields(reply).stars) };
}

/**
 * Reading the sticker itself would take the permission to change it.
 * @param {string} id
 */
export const isAlbumLiked = async (id) =>
  (await run("topalbums", "liked")).some(([key, value]) => key === "albumid" && value === id);
