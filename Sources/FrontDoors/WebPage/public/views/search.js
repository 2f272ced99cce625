import { link } from "../router.js";
import { having, quote, records, runAll } from "../server/protocol.js";
import { follow } from "../server/state.js";
import { element, notice, screen, searchField } from "../ui/dom.js";
import { albumArtistOf } from "../ui/format.js";
import { albumRow, artistRow, songRow } from "../ui/rows.js";
import { VirtualList, pageOf } from "../ui/virtual-list.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */

const SONG_LIMIT = 200;

/** @param {string} text */
const words = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\p{M}'’]/gu, "")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

/**
 * The first song for each of the best few names that hold every word of the query.
 * @param {Fields[]} songs
 * @param {string} query
 * @param {(song: Fields) => string | undefined} nameOf
 */
function bestNamed(songs, query, nameOf) {
  /** @type {Map<string, Fields>} */
  const found = new Map();
  for (const song of songs) {
    const name = nameOf(song);
    if (!name || found.has(name)) continue;
    const own = words(name);
    if (words(query).every((word) => [...own, own.join("")].some((other) => other.startsWith(word))))
      found.set(name, song);
  }
  return [...found.values()].slice(0, 3);
}

/**
 * Songs without a title go by their file's name, which ranked search does not know.
 * @param {string} text
 */
async function find(text) {
  const filters = [`(any matches ${quote(text)})`, `((Title == '') AND (file contains ${quote(text)}))`];
  const replies = await runAll(filters.map((filter) => ["search", filter, "window", `0:${SONG_LIMIT}`]));
  return [...new Map(records(replies.flat(), "file").map((song) => [song.file, song])).values()];
}

/**
 * The albums of those songs whose album and artist hold every word of the query.
 * @param {Fields[]} songs
 * @param {string} query
 */
async function findAlbums(songs, query) {
  const best = bestNamed(songs, query, (song) => song.Album && `${song.Album} ${albumArtistOf(song)}`);
  const filters = best.map((song) => having({ Album: song.Album, AlbumArtist: albumArtistOf(song) }));
  const replies = best.length > 0 ? await runAll(filters.map((filter) => ["listalbums", filter, "window", "0:3"])) : [];
  const albums = replies.flatMap((reply) => records(reply, "file"));
  return [...new Map(albums.map((album) => [album.albumid, album])).values()];
}

/** @param {string} title @param {HTMLElement[]} rows */
const section = (title, rows) => (rows.length > 0 ? [element("h2.section", {}, title), ...rows] : []);

/** @param {import("../router.js").Visit} visit */
export function search({ parameters, signal }) {
  let query = parameters.for ?? "";
  /** @type {Fields[]} */
  let songs = [];
  /** @type {Fields[]} */
  let albums = [];
  let isSearching = false;
  const best = element("div.best");
  const list = new VirtualList(
    { load: async (start, end) => pageOf(songs, start, end), render: (song) => songRow(song) },
    signal,
  );

  const show = (/** @type {string} */ text) => {
    const artists = section("Artists", bestNamed(songs, text, albumArtistOf).map(artistRow));
    const named = [...artists, ...section("Albums", albums.map(albumRow))];
    const nothing = text
      ? notice("search", "Nothing found", `No song, album or artist matches “${text}”.`)
      : notice("search", "Search your library", "A few letters of a song, an album or an artist will do.");
    best.replaceChildren(...(songs.length > 0 ? [...named, element("h2.section", {}, "Songs")] : [nothing]));
    list.refresh();
  };
  // One request at a time; the next is for whatever has been typed meanwhile.
  const update = async () => {
    if (isSearching) return;
    const text = query;
    isSearching = true;
    try {
      songs = text ? await find(text) : [];
      albums = await findAlbums(songs, text);
    } finally {
      isSearching = false;
    }
    show(text);
    if (text !== query) await update();
  };

  const field = searchField("Songs, albums, artists", query, (text) => {
    query = text;
    history.replaceState(history.state, "", link("search", { for: text }));
    view.scrollTop = 0;
    return update();
  });
  field.querySelector("input")?.toggleAttribute("autofocus", !query);
  const view = screen(element("header.top", {}, field), best, list.element);
  follow(["database"], update, signal);
  return view;
}
