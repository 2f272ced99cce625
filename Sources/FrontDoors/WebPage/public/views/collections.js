// One album, and one artist.
import { musicMatching, playAll, showMenu, shuffleAll } from "../actions.js";
import { link } from "../router.js";
import { fields, having, records, runAll } from "../server/protocol.js";
import { follow } from "../server/state.js";
import { button, element, iconButton, innerHeader, notice, screen } from "../ui/dom.js";
import { artistOf, counted, joined, length, yearOf } from "../ui/format.js";
import { albumFilter, albumTile, cover, songRow } from "../ui/rows.js";
import { libraryList } from "./library.js";

/** @typedef {import("../router.js").Visit} Visit */

/**
 * The top of a collection's screen. Its picture and facts are filled in later.
 * @param {import("../actions.js").Music} music
 * @param {{byline?: HTMLElement, more?: import("../ui/dialogs.js").Choice[]}} parts
 */
export function hero(music, { byline, more } = {}) {
  const picture = element("div.picture");
  const facts = element("p.facts");
  const buttons = element(
    "div.buttons",
    {},
    button("Play", () => playAll(music), { symbol: "play", isPrimary: true }),
    button("Shuffle", () => shuffleAll(music), { symbol: "shuffle" }),
  );
  const text = element("div.about", {}, element("h1", {}, music.name), byline, facts, buttons);
  const top = innerHeader(
    "",
    iconButton(`More for ${music.name}`, "more", () => showMenu(music, more)),
  );
  return { parts: [top, element("div.hero", {}, picture, text)], picture, facts };
}

/** @param {Visit} visit */
export function album({ parameters, signal }) {
  const { name = "", artist = "" } = parameters;
  const filter = albumFilter(parameters);
  const music = musicMatching(name, filter);
  const byline = element("a.byline", { href: link("artist", { name: artist }) }, artist);
  const { parts, picture, facts } = hero(music, { byline });
  follow(
    ["database"],
    async () => {
      const [reply, totals, ofArtist] = await runAll([
        ["listalbums", filter],
        ["count", filter],
        ["count", having({ AlbumArtist: artist })],
      ]);
      // A compilation is by Various Artists even if no tag says so.
      if (fields(ofArtist).songs === "0") byline.removeAttribute("href");
      const [found] = records(reply, "file");
      const { songs, playtime } = fields(totals);
      picture.replaceChildren(cover(found, 1024, "album"));
      facts.textContent = found ? joined(yearOf(found), counted(songs, "song"), length(playtime)) : "";
    },
    signal,
  );

  /** @type {import("../ui/virtual-list.js").Options["render"]} */
  const render = (song, index) =>
    songRow(song, {
      play: () => playAll(music, { file: song.file, index: index() }),
      lead: element("span.number", {}, Number(song.Disc) > 1 ? `${song.Disc}.${song.Track ?? ""}` : song.Track),
      detail: artistOf(song) === artist ? "" : artistOf(song),
    });
  const empty = notice("album", "Not found", "This album is not in the library.");
  return screen(...parts, libraryList(["listsongs", filter], { render, empty }, signal));
}

/** @param {Visit} visit */
export function artist({ parameters: { name = "" }, signal }) {
  const filter = having({ AlbumArtist: name });
  const { parts, picture, facts } = hero(musicMatching(name, filter));
  const albumsHeading = element("h2.section", {}, "Albums");
  picture.classList.add("portrait");
  follow(
    ["database"],
    async () => {
      const [albums, totals] = await runAll([
        ["listalbums", filter, "window", "0:1"],
        ["count", filter],
      ]);
      const albumCount = fields(albums).total;
      const { songs } = fields(totals);
      picture.replaceChildren(cover(records(albums, "file")[0], 384, "artist"));
      facts.textContent = joined(albumCount !== "0" && counted(albumCount, "album"), counted(songs, "song"));
      albumsHeading.hidden = albumCount === "0";
    },
    signal,
  );

  const albums = libraryList(
    ["listalbums", filter, "sort", "-Date"],
    { render: (found) => albumTile(found, yearOf(found) ?? ""), isGrid: true },
    signal,
  );
  const songs = libraryList(
    ["listsongs", filter],
    { render: (song) => songRow(song, { detail: song.Album ?? "" }) },
    signal,
  );
  return screen(...parts, albumsHeading, albums, element("h2.section", {}, "Songs"), songs);
}
