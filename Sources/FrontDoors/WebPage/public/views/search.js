import { follow } from "../news.js";
import { amend } from "../router.js";
import { quote, records, run, runAll } from "../server/protocol.js";
import { element, fill, notice } from "../ui/dom.js";
import { searchField } from "../ui/fields.js";
import { albumTile, artistRow, songRow } from "../ui/rows.js";
import { part, screen } from "../ui/screen.js";
import { VirtualList, pageOf } from "../ui/virtual-list.js";
import { playThroughAlbum } from "./library/album.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */

const MOST = { artists: 4, albums: 12, songs: 200 };
/** The first search after a change of the library is slow to find the groups. The songs wait this long for them. */
const MILLISECONDS_FOR_GROUPS = 50;

/** @typedef {{artists: Fields[], albums: Fields[], untitled: Fields[]}} Groups */
/** @type {Groups} */
const NO_GROUPS = { artists: [], albums: [], untitled: [] };

/** @param {string} text */
const findSongs = async (text) =>
  records(await run("search", `(any matches ${quote(text)})`, "window", `0:${MOST.songs}`), "file");

/**
 * Songs without a title go by their file's name, which ranked search does not know.
 * @param {string} text
 * @returns {Promise<Groups>}
 */
async function findGroups(text) {
  const replies = await runAll([
    ["searchartists", text, "window", `0:${MOST.artists}`],
    ["searchalbums", text, "window", `0:${MOST.albums}`],
    ["search", `((Title == '') AND (file contains ${quote(text)}))`, "window", `0:${MOST.songs}`],
  ]);
  const [artists, albums, untitled] = replies.map((reply) => records(reply, "file"));
  return { artists, albums, untitled };
}

/** @param {import("../router.js").Visit} visit */
export function search({ parameters, signal }) {
  let query = parameters.for ?? "";
  /** @type {Fields[]} */
  let songs = [];
  let isSearching = false;
  const groups = element("div.groups");
  const render = (/** @type {Fields} */ song) => songRow(song, () => playThroughAlbum(song));
  const list = new VirtualList({ load: async (start, end) => pageOf(songs, start, end), render }, signal);

  /** @param {string} text @param {Fields[]} ranked @param {Groups} [found] */
  const show = (text, ranked, found) => {
    const { artists, albums, untitled } = found ?? NO_GROUPS;
    songs = [...new Map([...ranked, ...untitled].map((song) => [song.file, song])).values()];
    const isEmpty = artists.length + albums.length + songs.length === 0;
    const nothing = text
      ? notice("search", "Nothing found", `No song, album or artist matches “${text}”.`)
      : notice("search", "Search your library", "A few letters of a song, an album or an artist will do.");
    fill(groups, [artists, albums, songs.length > 0, isEmpty && text], () => [
      isEmpty && nothing,
      artists.length > 0 &&
        part("Artists", element("div.plain-rows", {}, ...artists.map((one) => artistRow(one, false)))),
      albums.length > 0 && part("Albums", element("div.strip.of-albums", {}, ...albums.map((one) => albumTile(one)))),
      songs.length > 0 && part("Songs"),
    ]);
    list.refresh();
  };
  const find = async (/** @type {string} */ text) => {
    const ranked = await findSongs(text);
    const impatience = setTimeout(() => ranked.length > 0 && show(text, ranked), MILLISECONDS_FOR_GROUPS);
    show(text, ranked, await findGroups(text).finally(() => clearTimeout(impatience)));
  };
  // One search at a time; the next is for whatever has been typed meanwhile.
  const update = async () => {
    if (isSearching) return;
    const text = query;
    isSearching = true;
    try {
      await (text ? find(text) : show("", []));
    } finally {
      isSearching = false;
    }
    if (text !== query) await update();
  };

  const field = searchField("Songs, albums, artists", query, (text) => {
    query = text;
    view.scrollTop = 0;
    return update();
  });
  // Safari allows only so many changes of the address, so not each letter makes one.
  field.addEventListener("change", () => view.isConnected && amend({ for: query }));
  field.querySelector("input")?.toggleAttribute("autofocus", !query);
  field.addEventListener("input", () => field.querySelector("input")?.toggleAttribute("autofocus", !query));
  const view = screen({ title: "Search", level: "tab" }, element("div.search-bar", {}, field), groups, list.element);
  follow(["database"], update, signal);
  return view;
}
