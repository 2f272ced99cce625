// Correcting the tags of a song or an album.
import { albumFilter } from "../music.js";
import { having, records, run, runAll } from "../server/protocol.js";
import { formSheet } from "./dialogs.js";
import { element, input, pressable } from "./dom.js";
import { toast } from "./toast.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */

/** Labels by the tags' names. */
const ALBUM_TAGS = { Album: "Album", AlbumArtist: "Album artist", Genre: "Genre", Date: "Year" };
const SONG_TAGS = {
  Title: "Title",
  Artist: "Artist",
  Composer: "Composer",
  ...ALBUM_TAGS,
  Track: "Track",
  Disc: "Disc",
};

/** @param {string} title @param {string} filter @param {Fields} labels @param {Fields} values */
async function correct(title, filter, labels, values) {
  const boxes = Object.keys(labels).map((tag) => input({ type: "text", name: tag, value: values[tag] ?? "" }));
  const rows = boxes.map((box) => element("label.field", {}, element("span", {}, labels[box.name]), box));
  const reset = async () => {
    await run("findtagreset", filter);
    dialog.close();
    toast("The tags are those of the files again");
  };
  const submit = async () => {
    const changed = boxes.filter((box) => box.value.trim() !== box.defaultValue);
    await runAll(changed.map((box) => ["findtagset", filter, box.name, box.value.trim()]));
    return "";
  };
  const { dialog } = formSheet(
    { title, verb: "Save", note: "Every app sees the correction. Your files are not changed.", submit },
    element("div.tag-fields", {}, ...rows),
    pressable("button.link", reset, "Undo all corrections"),
  );
}

/** @param {Fields} song */
export async function correctSong({ file }) {
  const [song] = records(await run("find", having({ file })), "file");
  if (!song) throw new Error("Only songs of the library can be corrected.");
  await correct("Correct the song", having({ file }), SONG_TAGS, song);
}

/** @param {Fields} album */
export async function correctAlbum(album) {
  const filter = albumFilter(album.albumid);
  const [song] = records(await run("listsongs", filter, "window", "0:1"), "file");
  await correct("Correct the album", filter, ALBUM_TAGS, { ...song, ...album });
}
