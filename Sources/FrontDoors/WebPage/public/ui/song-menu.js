// All that can be done with one song. It is also where a long title can be read whole.
import { queueChoices } from "../actions.js";
import { musicOf } from "../music.js";
import { go } from "../router.js";
import { having, records, run } from "../server/protocol.js";
import { correctSong } from "./corrections.js";
import { cover } from "./covers.js";
import { menu } from "./dialogs.js";
import { element } from "./dom.js";
import { albumArtistOf, artistOf, joined, titleOf } from "./format.js";
import { marks } from "./marks.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {import("./dialogs.js").Choice} Choice */

/** @param {Fields} song @returns {import("../music.js").Music} */
export const musicOfSong = (song) => ({ ...musicOf(titleOf(song), [song]), source: ["uri", song.file] });

/**
 * Every song of the library is on one.
 * @param {Fields} song
 */
export async function albumOf(song) {
  const [album] = records(await run("listalbums", having({ file: song.file })), "file");
  if (!album) throw new Error("That song is not in the library.");
  return album;
}

/** @param {Fields} song */
export const goToAlbumOf = async (song) => go("album", { id: (await albumOf(song)).albumid });

/** @param {Fields} song @param {{first?: Choice[], last?: Choice[]}} own What the song's list offers. */
export function showSongMenu(song, { first = queueChoices(musicOfSong(song)), last = [] } = {}) {
  const artist = song.Artist ?? albumArtistOf(song);
  const closing = new AbortController();
  const { heart, stars } = marks(() => song.file, closing.signal);
  const choices = [
    ...first,
    { label: "Go to album", icon: "album", act: () => goToAlbumOf(song) },
    ...(artist ? [{ label: "Go to artist", icon: "artist", act: () => go("artist", { name: artist }) }] : []),
    { label: "Correct tags", icon: "edit", act: () => correctSong(song) },
    ...last,
  ];
  const about = {
    picture: cover(song, 128),
    detail: joined(artistOf(song), song.Album, song.Composer),
    extra: element("div.marks", {}, stars, heart),
  };
  menu(titleOf(song), choices, about).addEventListener("close", () => closing.abort());
}
