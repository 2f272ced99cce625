// What can be done with a song, an album, an artist or a playlist.
import { replaceQueue } from "./replace-queue.js";
import { fields, having, records, run, runAll } from "./server/protocol.js";
import { state } from "./server/state.js";
import { ask, menu } from "./ui/dialogs.js";
import { toast } from "./ui/toast.js";

/** @typedef {import("./server/protocol.js").Command} Command */
/** @typedef {import("./server/protocol.js").Fields} Fields */
/** @typedef {import("./ui/dialogs.js").Choice} Choice */
/**
 * @typedef {object} Music
 * @property {string} name
 * @property {(position?: number) => Command} enqueue
 * @property {(playlist: string) => Command} [addTo]
 */

/**
 * A song, or a folder.
 * @param {string} name
 * @param {string} uri
 * @returns {Music}
 */
export const musicAt = (name, uri) => ({
  name,
  enqueue: (position) => ["add", uri, ...(position === undefined ? [] : [position])],
  addTo: (playlist) => ["playlistadd", playlist, uri],
});

/** @param {string} name @param {Fields} tags @returns {Music} */
export const musicTagged = (name, tags) => ({
  name,
  enqueue: (position) => ["findadd", having(tags), ...(position === undefined ? [] : ["position", position])],
  addTo: (playlist) => ["searchaddpl", playlist, having(tags)],
});

/** @param {string} name @returns {Music} */
export const musicInPlaylist = (name) => ({
  name,
  enqueue: (position) => ["load", name, ...(position === undefined ? [] : ["0:", position])],
});

/**
 * Returns the position of the first new entry.
 * @param {Music} music
 */
async function insertNext(music) {
  const start = Number(fields(await run("status")).song ?? -1) + 1;
  const [before, , after] = (await runAll([["status"], music.enqueue(start), ["status"]])).map(fields);
  const count = Number(after.playlistlength) - Number(before.playlistlength);
  if (after.random === "1" && count > 0) await run("prio", 255, `${start}:${start + count}`);
  return start;
}

/**
 * Leaves the rest of the queue as it is.
 * @param {Music} music
 */
export const playNow = async (music) => run("play", await insertNext(music));

/** @param {Music} music @param {{file: string, index: number}} [first] */
export const playAll = (music, first) =>
  replaceQueue(`Playing ${music.name}`, music.enqueue(), async (start) => {
    if (!first) return [["play", 0]];
    // A playlist's missing songs are not loaded, so its positions may have shifted.
    const copies = records(await run("playlistfind", "file", first.file), "file").map(({ Pos }) => Number(Pos) - start);
    return [["play", Math.max(0, ...copies.filter((position) => position <= first.index))]];
  });

/** @param {Music} music */
export const shuffleAll = (music) =>
  replaceQueue(`Shuffling ${music.name}`, music.enqueue(), async () => [["shuffle"], ["play", 0]]);

/**
 * Gives a name that no playlist has, or null.
 * @param {string} title
 * @param {string} verb
 * @param {string} [value]
 */
export async function askForPlaylistName(title, verb, value) {
  const check = async (/** @type {string} */ name) => {
    const isTaken = records(await run("listplaylists"), "playlist").some((known) => known.playlist === name);
    return isTaken
      ? "There is a playlist of that name already."
      : name.includes("/")
        ? "A name cannot have a / in it."
        : "";
  };
  return ask({ title, label: "Name", verb, value, check });
}

/** @param {Music} music */
export async function addToPlaylist({ name, addTo }) {
  const add = async (/** @type {string | null} */ playlist) => {
    if (playlist === null || !addTo) return;
    await run(...addTo(playlist));
    toast(`Added to ${playlist}`);
  };
  const playlists = records(await run("listplaylists"), "playlist").map(({ playlist }) => playlist);
  menu(`Add ${name} to`, [
    { label: "New playlist", icon: "plus", act: async () => add(await askForPlaylistName("New playlist", "Create")) },
    ...playlists
      .sort((a, b) => a.localeCompare(b))
      .map((label) => ({ label, icon: "playlist", act: () => add(label) })),
  ]);
}

/** @param {Music} music @param {Choice[]} [more] */
export function showMenu(music, more = []) {
  const next = state.song ? "Plays next" : "First in the queue";
  menu(music.name, [
    { label: "Play next", icon: "playNext", act: () => insertNext(music).then(() => toast(`${next}: ${music.name}`)) },
    {
      label: "Add to queue",
      icon: "queue",
      act: () => run(...music.enqueue()).then(() => toast("Added to the queue")),
    },
    ...(music.addTo ? [{ label: "Add to playlist", icon: "playlist", act: () => addToPlaylist(music) }] : []),
    ...more,
  ]);
}
