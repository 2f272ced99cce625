// How songs, albums and artists look in lists.
import { queueChoices } from "../actions.js";
import { artistFilter, musicMatching } from "../music.js";
import { onChange } from "../news.js";
import { player } from "../playback/player.js";
import { link } from "../router.js";
import { cover } from "./covers.js";
import { menu } from "./dialogs.js";
import { caption, element, iconButton, pressable } from "./dom.js";
import { albumNameOf, artistOf, clock, counted, joined, titleOf } from "./format.js";
import { icon } from "./icons.js";
import { showSongMenu } from "./song-menu.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {Fields} song
 * @param {() => unknown} play
 * @param {{showMore?: () => unknown, lead?: Child, detail?: string, grip?: Child, isEntry?: boolean}} custom
 */
export function songRow(song, play, { showMore, lead, detail, grip, isEntry } = {}) {
  const main = pressable(
    "button.main",
    play,
    lead ?? cover(song, 128),
    caption(titleOf(song), detail ?? joined(artistOf(song), song.Album)),
    element("span.time", {}, song.duration && clock(Number(song.duration))),
  );
  const more = iconButton(`More for ${titleOf(song)}`, "more", showMore ?? (() => showSongMenu(song)));
  return markIfPlaying(element("div.row", { "data-song": song.file, "data-id": isEntry && song.Id }, main, more, grip));
}

/** @param {string} href @param {Child} picture @param {string} title @param {string} detail */
export const tile = (href, picture, title, detail) =>
  element("div.tile", {}, element("a", { href }, picture, caption(title, detail)));

/** @param {Fields} album @param {string} [detail] */
export const albumTile = (album, detail = album.AlbumArtist ?? "") =>
  tile(link("album", { id: album.albumid }), cover(album, 384, "album"), albumNameOf(album), detail);

/**
 * @param {string} href
 * @param {Child} picture
 * @param {Child} text
 * @param {import("../music.js").Music} [music] Gives it a menu.
 * @param {import("./dialogs.js").Choice[]} [more]
 */
export function linkRow(href, picture, text, music, more = []) {
  const showMore = () => music && menu(music.name, [...queueChoices(music), ...more]);
  const main = element("a.main", { href }, picture, text, !music && icon("forward"));
  return element("div.row", {}, main, music && iconButton(`More for ${music.name}`, "more", showMore));
}

/** @param {Fields} artist @param {boolean} [isCounted] */
export function artistRow(artist, isCounted = true) {
  const name = artist.AlbumArtist;
  const portrait = cover(artist, 128, "artist");
  portrait.classList.add("portrait");
  const text = caption(name, isCounted && counted(artist.songs, "song"));
  return linkRow(link("artist", { name }), portrait, text, musicMatching(name, artistFilter(name)));
}

/** @param {HTMLElement} row */
function markIfPlaying(row) {
  const { id, song } = row.dataset;
  const current = player.status.song;
  row.setAttribute("aria-current", String(id ? id === current?.Id : song === current?.file));
  return row;
}

onChange(["playback", "screen"], () => {
  for (const row of document.querySelectorAll("[data-song]")) markIfPlaying(/** @type {HTMLElement} */ (row));
});
