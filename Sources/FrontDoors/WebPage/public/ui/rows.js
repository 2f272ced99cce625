// How songs, albums and artists look in lists.
import { musicAt, musicMatching, playNow, showMenu } from "../actions.js";
import { go, link } from "../router.js";
import { having, quote, records, run } from "../server/protocol.js";
import { onChange, state } from "../server/state.js";
import { element, iconButton, pressable } from "./dom.js";
import { albumArtistOf, artistOf, clock, counted, folderOf, joined, titleOf, yearOf } from "./format.js";
import { icon } from "./icons.js";
import { showPicture } from "./pictures.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {import("./dom.js").Child} Child */

/** @type {Map<string, string>} One song for each album, so that the browser fetches its cover once. */
const coverSongs = new Map();

/**
 * A tinted square with a symbol.
 * @param {string} symbol
 * @param {string} name
 */
export function emblem(symbol, name) {
  const frame = element("span.cover", {}, icon(symbol));
  frame.style.setProperty(
    "--hue",
    String([...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 7)),
  );
  return frame;
}

/**
 * @param {Fields | undefined} song
 * @param {number} size In pixels.
 * @param {string} [symbol]
 */
export function cover(song, size, symbol = "note") {
  const album = song ? `${folderOf(song.file)}/${song.Album ?? song.file}/${albumArtistOf(song)}` : "";
  const frame = emblem(symbol, album);
  if (!song) return frame;
  if (!coverSongs.has(album)) coverSongs.set(album, song.file);
  const query = new URLSearchParams({ uri: coverSongs.get(album) ?? "", size: String(size) });
  const image = element("img", { alt: "", loading: "lazy", decoding: "async" });
  image.addEventListener("error", () => image.remove());
  showPicture(/** @type {HTMLImageElement} */ (image), `api/cover?${query}`);
  frame.append(image);
  return frame;
}

/** @param {Child} title @param {Child} [detail] */
export const caption = (title, detail) =>
  element("span.caption", {}, element("span.title", {}, title), detail && element("span.detail", {}, detail));

/** @param {Fields} album Untagged songs at the top of the library have no folder to be named after. */
const nameOf = (album) => album.Album ?? "Unknown album";

/** @param {Fields} album */
const albumAddress = (album) => ({ id: album.albumid ?? "", name: nameOf(album), artist: albumArtistOf(album) });

/**
 * An address without an id means all albums of that name and artist.
 * @param {Record<string, string>} address
 */
export const albumFilter = ({ id, name = "", artist = "" }) =>
  id ? `(albumid == ${quote(id)})` : having({ Album: name, AlbumArtist: artist });

/** @param {Fields} song */
async function goToAlbumOf(song) {
  const [album] = records(await run("listalbums", having({ file: song.file })), "file");
  go("album", albumAddress(album ?? song));
}

/** @param {Fields} song @returns {import("./dialogs.js").Choice[]} */
export const waysFrom = (song) => [
  ...(song.Album ? [{ label: "Go to album", icon: "album", act: () => goToAlbumOf(song) }] : []),
  ...(albumArtistOf(song)
    ? [{ label: "Go to artist", icon: "artist", act: () => go("artist", { name: albumArtistOf(song) }) }]
    : []),
];

/**
 * @param {Fields} song
 * @param {{play?: () => unknown, showMore?: () => unknown, lead?: Child, detail?: string, grip?: Child}} custom
 */
export function songRow(song, { play, showMore, lead, detail, grip } = {}) {
  const music = musicAt(titleOf(song), song.file);
  const main = pressable(
    "button.main",
    play ?? (() => playNow(music)),
    lead ?? cover(song, 128),
    caption(music.name, detail ?? joined(artistOf(song), song.Album)),
    element("span.time", {}, song.duration && clock(Number(song.duration))),
  );
  const more = iconButton(`More for ${music.name}`, "more", showMore ?? (() => showMenu(music, waysFrom(song))));
  return markIfPlaying(element("div.row", { "data-song": song.file, "data-id": song.Id }, main, more, grip));
}

/** @param {Fields} album @param {string} [detail] */
export function albumTile(album, detail = joined(albumArtistOf(album), yearOf(album))) {
  const main = element(
    "a",
    { href: link("album", albumAddress(album)) },
    cover(album, 384, "album"),
    caption(nameOf(album), detail),
  );
  return element("div.tile", {}, main);
}

/**
 * @param {string} href
 * @param {Child} picture
 * @param {Child} text
 * @param {import("../actions.js").Music} music
 * @param {import("./dialogs.js").Choice[]} [more]
 */
export function linkRow(href, picture, text, music, more) {
  const showMore = iconButton(`More for ${music.name}`, "more", () => showMenu(music, more));
  return element("div.row", {}, element("a.main", { href }, picture, text), showMore);
}

/** @param {Fields} album */
export const albumRow = (album) =>
  linkRow(
    link("album", albumAddress(album)),
    cover(album, 128, "album"),
    caption(album.Album, joined(albumArtistOf(album), yearOf(album))),
    musicMatching(album.Album, albumFilter(albumAddress(album))),
  );

/** @param {Fields} artist */
export function artistRow(artist) {
  const name = albumArtistOf(artist);
  const portrait = cover(artist, 128, "artist");
  portrait.classList.add("portrait");
  const text = caption(name, artist.songs && counted(artist.songs, "song"));
  return linkRow(link("artist", { name }), portrait, text, musicMatching(name, having({ AlbumArtist: name })));
}

/** @param {HTMLElement} row */
function markIfPlaying(row) {
  const { id, song } = row.dataset;
  row.setAttribute("aria-current", String(id ? id === state.song?.Id : song === state.song?.file));
  return row;
}

onChange(["player", "playlist"], () => {
  for (const row of document.querySelectorAll("[data-song]")) markIfPlaying(/** @type {HTMLElement} */ (row));
});
