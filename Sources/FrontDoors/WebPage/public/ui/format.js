/** @typedef {import("../server/protocol.js").Fields} Fields */

/** @param {number} seconds */
export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(rest)}`;
}

/** @param {string | number} seconds */
export function length(seconds) {
  const minutes = Math.max(Number(seconds) > 0 ? 1 : 0, Math.round(Number(seconds) / 60));
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {string | number} count @param {string} noun */
export const counted = (count, noun) => `${Number(count).toLocaleString()} ${noun}${Number(count) === 1 ? "" : "s"}`;

/** @param {number} bytes */
export const size = (bytes) => (bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

/** @param {string} time */
export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @param {(string | false | undefined)[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string} path */
export const lastPart = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {string} path */
export const folderOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** @param {Fields} song */
export const titleOf = (song) =>
  song.Title ?? song.Name ?? (lastPart(song.file).replace(/\.\w{2,4}$/, "") || song.file);

/** @param {Fields} song */
export const artistOf = (song) => song.credits ?? song.AlbumArtist ?? (song.Title && song.Name) ?? "";

/** @param {Fields} album Untagged songs at the top of the library have no folder to be named after. */
export const albumNameOf = (album) => album.Album ?? "Unknown album";

/** @param {Fields} song */
export const yearOf = (song) => song.Date?.slice(0, 4);

/** @param {Fields} song */
export const albumArtistOf = (song) => song.AlbumArtist ?? song.Artist ?? "";
