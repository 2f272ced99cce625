// What to play now: what was left unfinished, what is new, and what has been heard and liked.
import { play } from "../actions.js";
import { albumFilter, musicMatching } from "../music.js";
import { follow } from "../news.js";
import { downloads } from "../offline/downloads.js";
import { go, link } from "../router.js";
import { LIKED_SONGS } from "../server/marks.js";
import { connection, records, run, runAll } from "../server/protocol.js";
import { cover } from "../ui/covers.js";
import { caption, element, fill, iconButton, notice, pressable } from "../ui/dom.js";
import { albumNameOf, joined, length, titleOf } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { albumTile, songRow } from "../ui/rows.js";
import { screen } from "../ui/screen.js";
import { playThroughAlbum } from "./library/album.js";
import { downloadTile } from "./library/downloads.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {{song: Fields, title: string, detail: string, share: number}} Unfinished */

const WINDOW = ["window", "0:12"];
/** How many of the latest albums are looked at for one that was left, and the most songs that such a one has. */
const UNFINISHED = { albums: 4, songs: 200, bookmarks: 8 };

/** @param {import("../server/protocol.js").Command} command */
const list = async (...command) => records(await run(...command), "file");

/**
 * An album was left if its last two plays were neighbours, and more follows them. A shuffle does not do that.
 * @param {Fields} album
 * @returns {Promise<Unfinished[]>}
 */
async function ifLeft(album) {
  const filter = albumFilter(album.albumid);
  const replies = await runAll([
    ["history", filter, "window", "0:2"],
    ["listsongs", filter, "window", `0:${UNFINISHED.songs}`],
  ]);
  const [[last, before], songs] = replies.map((reply) => records(reply, "file"));
  const index = songs.findIndex(({ file }) => file === last?.file);
  const song = songs[index + 1];
  if (!song || !before || songs[index - 1]?.file !== before.file) return [];
  return [{ song, title: albumNameOf(album), detail: `Next: ${titleOf(song)}`, share: (index + 1) / songs.length }];
}

/** @param {Fields} song @returns {Unfinished} */
function bookmarked(song) {
  const [position, duration] = [Number(song.Bookmark), Number(song.duration ?? song.Bookmark)];
  const detail = joined(`${length(duration - position)} left`, song.Album);
  return { song, title: titleOf(song), detail, share: position / duration };
}

async function unfinished() {
  const replies = await runAll([["bookmarks"], ["topalbums", "recent", "window", `0:${UNFINISHED.albums}`]]);
  const [songs, albums] = replies.map((reply) => records(reply, "file"));
  const left = (await Promise.all(albums.map(ifLeft))).flat();
  const others = left.filter(({ song }) => !songs.some(({ file }) => file === song.file));
  return [...songs.slice(0, UNFINISHED.bookmarks).map(bookmarked), ...others];
}

/** @param {Unfinished} item */
function unfinishedCard({ song, title, detail, share }) {
  const text = caption(title, detail);
  text.append(element("progress", { value: share || 0, "aria-hidden": "true" }));
  return pressable("button.resume", () => playThroughAlbum(song), cover(song, 384), text, icon("play"));
}

/**
 * A row that scrolls sideways. It shows only while it has something, and those below wait for it, so none jumps.
 * @template Item
 * @param {{title: string, more?: string, kind?: string, topics: string[]}} shelf
 * @param {() => Promise<Item[]>} load
 * @param {(item: Item, index: number) => HTMLElement} render
 * @param {AbortSignal} signal
 */
function strip({ title, more, kind = "albums", topics }, load, render, signal) {
  const items = element(`div.strip.of-${kind}`);
  const heading = element("h2", {}, more ? element("a", { href: more }, title, icon("forward")) : title);
  const section = element("section.part.row-of-home.coming", { hidden: true }, heading, items);
  const update = async () => {
    const found = await load().finally(() => section.classList.remove("coming"));
    section.hidden = found.length === 0;
    fill(items, found, () => found.map(render));
  };
  follow(["database", ...topics], update, signal);
  return section;
}

/** @param {import("../router.js").Visit} visit */
export function home({ signal }) {
  const tile = (/** @type {Fields} */ album) => albumTile(album);
  /** @param {string} title @param {string} by */
  const ranked = (title, by, more = link("top", { by })) =>
    strip({ title, more, topics: ["sticker"] }, () => list("topalbums", by, ...WINDOW), tile, signal);
  const liked = musicMatching("your favourites", LIKED_SONGS);
  const addMusic = element("a.pill.primary", { href: link("sources") }, "Add music");
  const empty = notice("note", "No music yet", "Add a folder, and its albums show up here.", addMusic);
  empty.hidden = true;
  const newest = async () => {
    const albums = await list("listalbums", "sort", "-Added", ...WINDOW);
    empty.hidden = albums.length > 0;
    return albums;
  };
  const settings = iconButton("Settings", "settings", () => go("settings"));
  settings.classList.add("on-phone");

  return screen(
    { title: "Home", level: "tab", controls: [settings] },
    empty,
    strip(
      { title: "On this device", more: link("downloads"), topics: ["connection", "downloads"] },
      async () => (connection.isAway ? [...downloads.keys()] : []),
      downloadTile,
      signal,
    ),
    strip(
      { title: "Continue listening", kind: "cards", topics: ["sticker", "player"] },
      unfinished,
      unfinishedCard,
      signal,
    ),
    strip({ title: "Recently added", more: link("top", { by: "added" }), topics: [] }, newest, tile, signal),
    ranked("Recently played", "recent"),
    ranked("Most played", "frequent"),
    strip(
      { title: "Favourite songs", more: link("favourites"), kind: "songs", topics: ["sticker"] },
      () => liked.songs(0, 12),
      (song, index) => songRow(song, () => play(liked, { file: song.file, index })),
      signal,
    ),
    ranked("Favourite albums", "liked"),
  );
}
