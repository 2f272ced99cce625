// The albums and songs of one artist, genre or composer.
import { play, queueChoices } from "../../actions.js";
import { artistFilter, musicMatching } from "../../music.js";
import { follow } from "../../news.js";
import { fields, having, records, runAll } from "../../server/protocol.js";
import { cover } from "../../ui/covers.js";
import { menu } from "../../ui/dialogs.js";
import { fill, iconButton } from "../../ui/dom.js";
import { counted, joined, yearOf } from "../../ui/format.js";
import { hero } from "../../ui/hero.js";
import { libraryList } from "../../ui/library-list.js";
import { albumTile, songRow } from "../../ui/rows.js";
import { part, screen } from "../../ui/screen.js";

/** @typedef {import("../../router.js").Visit} Visit */
/** @typedef {import("../../server/protocol.js").Fields} Fields */

/** An artist's picture is the cover of an album of its own, if one is among so many. */
const PICTURE_CANDIDATES = 20;

/**
 * @param {string} name
 * @param {string} filter
 * @param {"artist" | "genre" | "composer"} kind
 * @param {AbortSignal} signal
 */
function collection(name, filter, kind, signal) {
  const music = musicMatching(name, filter);
  const { heading, picture, facts } = hero(music);
  heading.classList.add("of-name");
  const update = async () => {
    const [albums, totals] = await runAll([
      ["listalbums", filter, "window", `0:${PICTURE_CANDIDATES}`],
      ["count", filter],
    ]);
    const found = records(albums, "file");
    const first = found.find(({ AlbumArtist }) => AlbumArtist === name) ?? found[0];
    fill(picture, first?.file, () => [cover(first, 384, kind)]);
    facts.textContent = joined(counted(fields(albums).total, "album"), counted(fields(totals).songs, "song"));
  };
  follow(["database"], update, signal);

  const isArtist = kind === "artist";
  /** @param {Fields} album */
  const tile = (album) => albumTile(album, isArtist && album.AlbumArtist === name ? (yearOf(album) ?? "") : undefined);
  const order = isArtist ? "-Date" : "Album";
  const albums = libraryList(
    { command: () => ["listalbums", filter, "sort", order], render: tile, isGrid: true },
    signal,
  );
  /** @type {import("../../ui/virtual-list.js").Options["render"]} */
  const row = (song, index) =>
    songRow(song, () => play(music, { file: song.file, index: index() }), isArtist ? { detail: song.Album ?? "" } : {});
  const songs = libraryList({ command: () => ["listsongs", filter], render: row }, signal);
  const more = iconButton(`More for ${name}`, "more", () => menu(name, queueChoices(music)));
  return screen(
    { title: name, heading, controls: [more] },
    part("Albums"),
    ...albums.parts,
    part("Songs"),
    ...songs.parts,
  );
}

/** @param {Visit} visit */
export const artist = ({ parameters: { name = "" }, signal }) => collection(name, artistFilter(name), "artist", signal);

/** @param {Visit} visit */
export const genre = ({ parameters: { name = "" }, signal }) =>
  collection(name, having({ Genre: name }), "genre", signal);

/** @param {Visit} visit */
export const composer = ({ parameters: { name = "" }, signal }) =>
  collection(name, having({ Composer: name }), "composer", signal);
