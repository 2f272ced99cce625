// What can be done with a song, an album, an artist or a playlist.
import { replaceQueue } from "./replace-queue.js";
import { records, run, runAll } from "./server/protocol.js";
import { state } from "./server/state.js";
import { ask, menu } from "./ui/dialogs.js";
import { toast } from "./ui/toast.js";

/** @typedef {import("./server/protocol.js").Command} Command */
/** @typedef {import("./server/protocol.js").Fields} Fields */
/** @typedef {import("./ui/dialogs.js").Choice} Choice */
/**
 * @typedef {object} Music
 * @property {string} name
 * @property {[string, string]} source How `addnext`, `playnow` and `replacequeue` name it.
 * @property {Command} append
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
  source: ["uri", uri],
  append: ["add", uri],
  addTo: (playlist) => ["playlistadd", playlist, uri],
});

/** @param {string} name @param {string} filter @returns {Music} */
export const musicMatching = (name, filter) => ({
  name,
  source: ["filter", filter],
  append: ["findadd", filter],
  addTo: (playlist) => ["searchaddpl", playlist, filter],
});

/** @param {string} name @returns {Music} */
export const musicInPlaylist = (name) => ({
  name,
  source: ["playlist", name],
  append: ["load", name],
});

/**
 * Leaves the rest of the queue as it is.
 * @param {Music} music
 */
export const playNow = (music) => run("playnow", ...music.source);

/** @param {Music} music @param {{file: string, index: number}} [first] */
export function playAll(music, first) {
  const start = first ? ["song", first.file, "position", first.index] : [];
  return replaceQueue(`Playing ${music.name}`, ...music.source, ...start);
}

/** @param {Music} music */
export const shuffleAll = (music) => replaceQueue(`Shuffling ${music.name}`, ...music.source, "shuffle", 1);

/**
 * Gives a name that no playlist has, or null.
 * @param {string} title
 * @param {string} verb
 * @param {string} [value]
 */
export async function askForPlaylistName(title, verb, value) {
  const check = async (/** @type {string} */ name) => {
    const isTaken = records(await run("listplaylists"), "playlist").some((known) => known.playlist === name);
    if (isTaken) return "There is a playlist of that name already.";
    return name.includes("/") ? "A name cannot have a / in it." : "";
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
  const replies = await runAll([["listplaylists"], ["smartinfo"]]);
  const [all, smart] = replies.map((reply) => records(reply, "playlist").map(({ playlist }) => playlist));
  menu(`Add ${name} to`, [
    { label: "New playlist", icon: "plus", act: async () => add(await askForPlaylistName("New playlist", "Create")) },
    ...all
      .filter((playlist) => !smart.includes(playlist))
      .sort((a, b) => a.localeCompare(b))
      .map((label) => ({ label, icon: "playlist", act: () => add(label) })),
  ]);
}

/** @param {Music} music @param {Choice[]} [more] */
export function showMenu(music, more = []) {
  const next = state.song ? "Plays next" : "First in the queue";
  menu(music.name, [
    {
      label: "Play next",
      icon: "playNext",
      act: () => run("addnext", ...music.source).then(() => toast(`${next}: ${music.name}`)),
    },
    {
      label: "Add to queue",
      icon: "queue",
      act: () => run(...music.append).then(() => toast("Added to the queue")),
    },
    ...(music.addTo ? [{ label: "Add to playlist", icon: "playlist", act: () => addToPlaylist(music) }] : []),
    ...more,
  ]);
}
