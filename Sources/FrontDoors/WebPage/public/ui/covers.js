// The covers of songs and albums.
import { keptCover } from "../offline/store.js";
import { element } from "./dom.js";
import { albumArtistOf, folderOf } from "./format.js";
import { icon } from "./icons.js";
import { showPicture } from "./pictures.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */

/** In pixels: for rows, and for all else. */
export const KEPT_COVER_SIZES = [128, 1024];

/** @type {Map<string, string>} One song for each album, so that the browser fetches its cover once. */
const coverSongs = new Map();

/** @param {Fields} song */
const albumKey = (song) => `${folderOf(song.file)}/${song.Album ?? song.file}/${albumArtistOf(song)}`;

/** @param {Fields} song @param {number} size */
export const coverKey = (song, size) => `${KEPT_COVER_SIZES.find((kept) => kept >= size)}/${albumKey(song)}`;

/** @param {Fields} song @param {number} size */
export function serverCover(song, size) {
  if (!coverSongs.has(albumKey(song))) coverSongs.set(albumKey(song), song.file);
  return `api/cover?${new URLSearchParams({ uri: coverSongs.get(albumKey(song)) ?? "", size: String(size) })}`;
}

/** @param {Fields} song @param {number} size */
export const coverAddress = async (song, size) => keptCover(coverKey(song, size)) ?? serverCover(song, size);

/**
 * A tinted square with a symbol.
 * @param {string} symbol
 * @param {string} name
 */
export function emblem(symbol, name) {
  const frame = element("span.cover", {}, icon(symbol));
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 7);
  frame.style.setProperty("--hue", String(hue));
  return frame;
}

/**
 * @param {Fields | undefined} song
 * @param {number} size In pixels.
 * @param {string} [symbol] What shows where there is no cover.
 */
export function cover(song, size, symbol = "note") {
  const frame = emblem(symbol, song ? (song.Album ?? lastFolder(song)) : "");
  if (!song) return frame;
  const image = /** @type {HTMLImageElement} */ (element("img", { alt: "", decoding: "async" }));
  image.addEventListener("error", () => image.remove());
  const kept = keptCover(coverKey(song, size));
  if (kept) kept.then((address) => (image.src = address));
  else showPicture(image, serverCover(song, size));
  frame.append(image);
  return frame;
}

/** @param {Fields} song It names the album of a song without that tag. */
const lastFolder = (song) => folderOf(song.file).split("/").pop() ?? "";
