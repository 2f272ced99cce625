// What a tap on some music does.
import { choose, device, player, speakers } from "./playback/player.js";
import { connection, records, run, runAll } from "./server/protocol.js";
import { ask, confirm, menu } from "./ui/dialogs.js";
import { counted } from "./ui/format.js";
import { isOfferingUndo, toast } from "./ui/toast.js";

/** @typedef {import("./music.js").Music} Music */
/** @typedef {import("./playback/player.js").Player} Player */
/** @typedef {import("./playback/player.js").Undo} Undo */

/** A queue with more songs than this took work to build, so replacing it is confirmed first. */
const LONG_QUEUE = 2000;
/** @type {{owner: Player, undo: Undo} | undefined} What the Undo on the screen does. */
let offered;

/** @param {string} message @param {Undo | undefined} undo */
export function offerUndo(message, undo) {
  offered = undo && { owner: player, undo };
  if (!undo) return;
  toast(message, async () => {
    const dropped = await undo.restore();
    if (dropped > 0) toast(`${counted(dropped, "song")} could not be brought back.`);
  });
}

/**
 * Other people may have built the queue, so it is never lost without a way back.
 * @param {string} message
 * @param {(earlier: Undo | undefined) => Promise<Undo | undefined>} replace
 */
async function replaceQueue(message, replace) {
  const { length } = player.status;
  const isLong = player === speakers && length > LONG_QUEUE;
  if (isLong && !(await confirm("Discard the queue?", `It has ${counted(length, "song")}.`, "Discard"))) return;
  // After two taps in a row, Undo goes back to before the first.
  offerUndo(message, await replace(isOfferingUndo() && offered?.owner === player ? offered.undo : undefined));
}

export const clearQueue = () => replaceQueue("Cleared the queue", (earlier) => player.clear(earlier));

/** With the server away, only this device can play. */
export function fallBackToDevice() {
  if (connection.isAway) choose(device);
}

/**
 * From the top, it plays in order. From a song, it leaves shuffling as it is.
 * @param {Music} music
 * @param {import("./music.js").Start} start
 */
export const play = (music, start) =>
  replaceQueue(`${start === "shuffled" ? "Shuffling" : "Playing"} ${music.name}`, async (earlier) => {
    const { isShuffled, shufflesAlbums } = player.status;
    if (start === "top" && isShuffled) await player.setShuffle(false, shufflesAlbums);
    return player.replace(music, start, earlier);
  });

/**
 * A complaint about a new playlist's name, or "".
 * @param {string} name
 */
export async function checkPlaylistName(name) {
  const isTaken = records(await run("listplaylists"), "playlist").some((known) => known.playlist === name);
  if (isTaken) return "There is a playlist of that name already.";
  return name.includes("/") ? "A name cannot have a / in it." : "";
}

/**
 * Gives a name that no playlist has, or null.
 * @param {string} title
 * @param {string} verb
 * @param {string} [value]
 */
export const askForPlaylistName = (title, verb, value) =>
  ask({ title, label: "Name", verb, value, check: checkPlaylistName });

/** @param {Music} music @param {string} playlist */
async function commandsToAdd({ source, songs }, playlist) {
  if (source?.[0] === "filter") return [["searchaddpl", playlist, source[1]]];
  const uris = source?.[0] === "uri" ? [source[1]] : (await songs(0, 2 ** 31 - 1)).map(({ file }) => file);
  return uris.map((uri) => ["playlistadd", playlist, uri]);
}

/** @param {Music} music */
export async function addToPlaylist(music) {
  const add = async (/** @type {string | null} */ playlist) => {
    if (playlist === null) return;
    await runAll(await commandsToAdd(music, playlist));
    toast(`Added to ${playlist}`);
  };
  const replies = await runAll([["listplaylists"], ["smartinfo"]]);
  const [all, smart] = replies.map((reply) => records(reply, "playlist").map(({ playlist }) => playlist));
  menu(`Add ${music.name} to`, [
    { label: "New playlist", icon: "plus", act: async () => add(await askForPlaylistName("New playlist", "Create")) },
    ...all
      .filter((playlist) => !smart.includes(playlist))
      .sort((a, b) => a.localeCompare(b))
      .map((label) => ({ label, icon: "playlist", act: () => add(label) })),
  ]);
}

/** @param {Music} music @returns {import("./ui/dialogs.js").Choice[]} */
export function queueChoices(music) {
  const next = player.status.song ? "Plays next" : "First in the queue";
  return [
    {
      label: "Play next",
      icon: "playNext",
      act: () => player.addNext(music).then(() => toast(`${next}: ${music.name}`)),
    },
    { label: "Add to queue", icon: "queue", act: () => player.append(music).then(() => toast("Added to the queue")) },
    { label: "Add to playlist", icon: "playlist", act: () => addToPlaylist(music) },
  ];
}
