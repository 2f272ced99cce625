import { play, queueChoices } from "../../actions.js";
import { EVERYTHING, albumFilter, musicMatching } from "../../music.js";
import { follow } from "../../news.js";
import { link } from "../../router.js";
import { isAlbumLiked, setLiked } from "../../server/marks.js";
import { fields, having, records, runAll } from "../../server/protocol.js";
import { correctAlbum } from "../../ui/corrections.js";
import { cover } from "../../ui/covers.js";
import { menu } from "../../ui/dialogs.js";
import { element, fill, iconButton, notice, showPressed } from "../../ui/dom.js";
import { albumNameOf, artistOf, counted, joined, length, yearOf } from "../../ui/format.js";
import { downloadControls, hero } from "../../ui/hero.js";
import { libraryList } from "../../ui/library-list.js";
import { songRow } from "../../ui/rows.js";
import { screen } from "../../ui/screen.js";
import { albumOf } from "../../ui/song-menu.js";

/** @typedef {import("../../server/protocol.js").Fields} Fields */

/** An album with more songs, such as a folder of files without tags, is drawn only as it comes into view. */
const MOST_SONGS_DRAWN = 500;

/**
 * Plays the song, and then the rest of its album.
 * @param {Fields} song
 */
export async function playThroughAlbum({ file }) {
  const found = await albumOf({ file });
  const music = musicMatching(albumNameOf(found), albumFilter(found.albumid));
  const index = (await music.songs(0, EVERYTHING)).findIndex((song) => song.file === file);
  await play(music, { file, index: Math.max(0, index) });
}

/** @param {Fields} song @param {string} artist The album's. @param {() => unknown} start */
const trackRow = (song, artist, start) =>
  songRow(song, start, {
    lead: element("span.number", {}, song.Track ?? "•"),
    detail: artistOf(song) === artist ? "" : artistOf(song),
  });

/**
 * Each disc has a heading, unless it is the only one. Titles are never cut here.
 * @param {Fields[]} songs
 * @param {string} artist
 * @param {(start: import("../../music.js").Start) => unknown} start
 */
export function trackList(songs, artist, start) {
  const discOf = (/** @type {Fields | undefined} */ song) => song && (song.Disc ?? "1");
  const hasDiscs = new Set(songs.map(discOf)).size > 1;
  const rows = songs.flatMap((song, index) => {
    const opensDisc = hasDiscs && discOf(song) !== discOf(songs[index - 1]);
    const heading = opensDisc && element("h2.disc", {}, joined(`Disc ${discOf(song)}`, song.DiscSubtitle));
    return [heading, trackRow(song, artist, () => start({ file: song.file, index }))];
  });
  return element("div.plain-rows.tracks", {}, ...rows);
}

/**
 * An address without an id means all albums of that name and artist.
 * @param {import("../../router.js").Visit} visit
 */
export function album({ parameters: { id, name = "", artist = "" }, signal }) {
  const filter = id ? albumFilter(id) : having({ Album: name, AlbumArtist: artist });
  const music = musicMatching(name, filter);
  const { heading, picture, title, byline, facts } = hero(music);
  const tracks = element("div");
  const summary = element("p.facts.summary");
  /** @type {Fields | undefined} */
  let found;
  let isLiked = false;

  const address = () => link("album", id ? { id } : { name, artist });
  /** @returns {Promise<import("../../offline/downloads.js").Download>} */
  const describe = async () => {
    const songs = (await music.songs(0, EVERYTHING)).map((song) => ({ ...song, albumid: id ?? "" }));
    return { id: address(), kind: "album", name: music.name, artist: found?.AlbumArtist ?? "", songs };
  };
  const download = downloadControls(address, describe, signal);
  facts.after(download.line);
  const heart = iconButton("Like the album", "heart", () =>
    setLiked(["filter", albumFilter(found?.albumid ?? "")], !isLiked),
  );
  heart.classList.add("heart");
  const correct = { label: "Correct tags", icon: "edit", act: () => found && correctAlbum(found) };
  const more = iconButton("More for the album", "more", () => menu(music.name, [...queueChoices(music), correct]));
  const controls = [heart, download.control, more];
  // They need the album's id and name, which come with its songs.
  for (const control of controls) control.hidden = true;

  /** @param {string} by */
  const longList = (by) => {
    /** @type {import("../../ui/virtual-list.js").Options["render"]} */
    const render = (song, index) => trackRow(song, by, () => play(music, { file: song.file, index: index() }));
    return libraryList({ command: () => ["listsongs", filter], render }, signal).parts;
  };
  const showLike = async () => found && showPressed(heart, (isLiked = await isAlbumLiked(found.albumid)));
  const update = async () => {
    const [albums, totals, first] = await runAll([
      ["listalbums", filter],
      ["count", filter],
      ["listsongs", filter, "window", `0:${MOST_SONGS_DRAWN + 1}`],
    ]);
    const songs = records(first, "file");
    [found] = records(albums, "file");
    for (const part of [heading, summary, ...controls]) part.hidden = !found;
    if (!found)
      return fill(tracks, undefined, () => [notice("album", "Not found", "This album is not in the library.")]);
    const by = found.AlbumArtist ?? "";
    title.textContent = music.name = albumNameOf(found);
    view.querySelector(".small-title")?.replaceChildren(music.name);
    fill(picture, found.file, () => [cover(songs[0], 1024, "album")]);
    // A compilation is by Various Artists even if no tag says so.
    const isTagged = songs.some((song) => [song.AlbumArtist, song.Artist].includes(by));
    fill(byline, by, () => [isTagged ? element("a", { href: link("artist", { name: by }) }, by) : by]);
    facts.textContent = joined(songs[0]?.Genre, yearOf(found));
    summary.textContent = joined(counted(fields(totals).songs, "song"), length(fields(totals).playtime));
    if (songs.length > MOST_SONGS_DRAWN) fill(tracks, by, () => longList(by));
    else fill(tracks, [by, songs], () => [trackList(songs, by, (start) => play(music, start))]);
    await showLike();
  };
  const view = screen({ title: name, heading, controls }, tracks, summary);
  follow(["database"], update, signal);
  follow(["sticker"], showLike, signal);
  return view;
}
