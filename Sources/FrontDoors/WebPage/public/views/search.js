import { follow } from "../news.js";
import { amend } from "../router.js";
import { quote, records, runAll } from "../server/protocol.js";
import { element, fill, notice } from "../ui/dom.js";
import { searchField } from "../ui/fields.js";
import { albumTile, artistRow, songRow } from "../ui/rows.js";
import { part, screen } from "../ui/screen.js";
import { VirtualList, pageOf } from "../ui/virtual-list.js";
import { playThroughAlbum } from "./library/album.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */

const MOST = { artists: 4, albums: 12, songs: 200 };

/**
 * Songs without a title go by their file's name, which ranked search does not know.
 * @param {string} text
 */
async function findSongs(text) {
  const filters = [`(any matches ${quote(text)})`, `((Title == '') AND (file contains ${quote(text)}))`];
  const replies = await runAll(filters.map((filter) => ["search", filter, "window", `0:${MOST.songs}`]));
  return [...new Map(records(replies.flat(), "file").map((song) => [song.file, song])).values()];
}

/** @param {string} text */
async function findNames(text) {
  const replies = await runAll([
    ["searchartists", text, "window", `0:${MOST.artists}`],
    ["searchalbums", text, "window", `0:${MOST.albums}`],
  ]);
  return replies.map((reply) => records(reply, "file"));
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

  /** @param {string} text @param {Fields[]} artists @param {Fields[]} albums */
  const show = (text, artists, albums) => {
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
  // One search at a time; the next is for whatever has been typed meanwhile.
  const update = async () => {
    if (isSearching) return;
    const text = query;
    isSearching = true;
    try {
      const [found, [artists, albums]] = text ? await Promise.all([findSongs(text), findNames(text)]) : [[], [[], []]];
      songs = found;
      show(text, artists, albums);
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
