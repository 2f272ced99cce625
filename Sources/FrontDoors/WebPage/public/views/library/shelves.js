// The library's first screen, and its lists of all albums, artists, songs, genres and composers.
import { play } from "../../actions.js";
import { recall, remember } from "../../memory.js";
import { musicMatching } from "../../music.js";
import { link } from "../../router.js";
import { LIKED_SONGS } from "../../server/marks.js";
import { having } from "../../server/protocol.js";
import { cover } from "../../ui/covers.js";
import { caption, element, notice } from "../../ui/dom.js";
import { select } from "../../ui/fields.js";
import { counted } from "../../ui/format.js";
import { playButtons } from "../../ui/hero.js";
import { icon } from "../../ui/icons.js";
import { libraryList } from "../../ui/library-list.js";
import { albumTile, artistRow, linkRow, songRow } from "../../ui/rows.js";
import { part, screen } from "../../ui/screen.js";

/** @typedef {import("../../router.js").Visit} Visit */
/** @typedef {import("../../server/protocol.js").Fields} Fields */
/** @typedef {import("../../ui/virtual-list.js").Options} Options */
/** @typedef {{name: string, label: string, symbol: string}} Entry */

/** @type {Entry[]} */
export const SHELVES = [
  { name: "playlists", label: "Playlists", symbol: "playlist" },
  { name: "artists", label: "Artists", symbol: "artist" },
  { name: "albums", label: "Albums", symbol: "album" },
  { name: "songs", label: "Songs", symbol: "note" },
  { name: "genres", label: "Genres", symbol: "genre" },
  { name: "composers", label: "Composers", symbol: "composer" },
  { name: "folders", label: "Folders", symbol: "folder" },
  { name: "favourites", label: "Favourites", symbol: "heart" },
  { name: "downloads", label: "Downloads", symbol: "download" },
];
const BY_TIME = { "-Date": "Newest", Date: "Oldest", "-Added": "Last added" };
/** @type {Record<string, string>} */
const RANKINGS = {
  added: "Recently added",
  recent: "Recently played",
  frequent: "Most played",
  liked: "Favourite albums",
};
const ALBUM_GRID = { render: (/** @type {Fields} */ album) => albumTile(album), isGrid: true };

/** @param {Visit} visit */
export function library({ signal }) {
  const rows = SHELVES.map(({ name, label, symbol }) => linkRow(link(name), icon(symbol), caption(label)));
  const didCount = (/** @type {number} */ total) => (heading.hidden = total === 0);
  const heading = part("Recently added");
  const { parts } = libraryList({ ...ALBUM_GRID, command: () => ["listalbums", "sort", "-Added"], didCount }, signal);
  return screen({ title: "Library", level: "tab" }, element("div.plain-rows.menu", {}, ...rows), heading, ...parts);
}

/**
 * A menu of orders, whose choice the browser remembers.
 * @param {string} name The screen's.
 * @param {Visit} visit
 * @param {Record<string, string>} orders Labels by their keys.
 * @param {() => void} didChoose
 */
export function sorter(name, { parameters }, orders, didChoose) {
  const wanted = parameters.sort ?? recall(`order.${name}`, "");
  const sorting = { order: Object.keys(orders).find((key) => key === wanted) ?? Object.keys(orders)[0] };
  const control = select("Sort by", orders, sorting.order, (order) => {
    remember(`order.${name}`, (sorting.order = order));
    control.closest(".screen")?.scrollTo({ top: 0 });
    didChoose();
  });
  return Object.assign(sorting, { control });
}

/**
 * @param {Visit} visit
 * @param {string} title
 * @param {Record<string, string>} orders
 * @param {(order: () => string) => Omit<Options, "load"> & {above?: HTMLElement}} look
 */
function shelf(visit, title, orders, look) {
  const name = title.toLowerCase();
  const sorting = sorter(name, visit, orders, () => list.refresh());
  const advice = ["albums", "songs"].includes(name)
    ? "Add a folder under Settings, and its music shows up here."
    : "No song has this tag. You find them all under Albums and Songs.";
  const { above, ...options } = look(() => sorting.order);
  const command = () => [`list${name}`, "sort", sorting.order];
  const empty = notice("note", `No ${name} yet`, advice);
  const list = libraryList({ ...options, command, hasIndex: true, empty }, visit.signal);
  const controls = [Object.keys(orders).length > 1 && sorting.control];
  return screen({ title, level: "shelf", controls }, above, ...list.parts);
}

/** @param {Visit} visit */
export const albums = (visit) =>
  shelf(visit, "Albums", { Album: "Name", AlbumArtist: "Artist", ...BY_TIME }, () => ALBUM_GRID);

/** @param {Visit} visit */
export const artists = (visit) =>
  shelf(visit, "Artists", { AlbumArtist: "Name", ...BY_TIME }, () => ({ render: (artist) => artistRow(artist) }));

/** @param {Visit} visit */
export const songs = (visit) =>
  shelf(visit, "Songs", { Title: "Name", Artist: "Artist", ...BY_TIME }, (order) => {
    const music = () => musicMatching("all songs", "", order());
    return {
      above: playButtons((start) => play(music(), start)),
      render: (song, index) => songRow(song, () => play(music(), { file: song.file, index: index() })),
    };
  });

/** @param {Visit} visit @param {"Genre" | "Composer"} tag */
function valuesOf(visit, tag) {
  const screenName = tag.toLowerCase();
  const render = (/** @type {Fields} */ item) => {
    const name = item[tag];
    const text = caption(name, counted(item.songs, "song"));
    const music = musicMatching(name, having({ [tag]: name }));
    return linkRow(link(screenName, { name }), cover(item, 128, screenName), text, music);
  };
  return shelf(visit, `${tag}s`, { [tag]: "Name" }, () => ({ render }));
}

/** @param {Visit} visit */
export const genres = (visit) => valuesOf(visit, "Genre");

/** @param {Visit} visit */
export const composers = (visit) => valuesOf(visit, "Composer");

/** @param {Visit} visit */
export function favourites({ signal }) {
  const music = musicMatching("your favourites", LIKED_SONGS);
  const buttons = playButtons((start) => play(music, start));
  const list = libraryList(
    {
      command: () => ["listsongs", LIKED_SONGS],
      render: (song, index) => songRow(song, () => play(music, { file: song.file, index: index() })),
      empty: notice("heart", "No favourites yet", "Tap the heart of a song that you like."),
      topics: ["sticker"],
      didCount: (total) => (buttons.hidden = total === 0),
    },
    signal,
  );
  return screen({ title: "Favourites", level: "shelf" }, buttons, ...list.parts);
}

/**
 * The whole of one of Home's rows of albums.
 * @param {Visit} visit
 */
export function top({ parameters: { by = "added" }, signal }) {
  const command = () => (by === "added" ? ["listalbums", "sort", "-Added"] : ["topalbums", by]);
  const { parts } = libraryList({ ...ALBUM_GRID, command, topics: ["sticker"] }, signal);
  return screen({ title: RANKINGS[by] ?? "Albums" }, ...parts);
}
