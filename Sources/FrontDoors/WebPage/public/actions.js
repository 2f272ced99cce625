// What a tap on some music does.
import { EVERYTHING, MOST_SONGS } from "./music.js";
import { choose, device, player, speakers } from "./playback/player.js";
import { connection, records, run, runAll } from "./server/protocol.js";
import { state } from "./server/state.js";
import { ask, confirm, menu } from "./ui/dialogs.js";
import { explain } from "./ui/explain.js";
import { counted } from "./ui/format.js";
import { isOfferingUndo, toast } from "./ui/toast.js";

/** @typedef {import("./music.js").Music} Music */
/** @typedef {import("./playback/player.js").Player} Player */
/** @typedef {import("./playback/player.js").Undo} Undo */

/** A queue with more songs than this took work to build, so replacing it is confirmed first. */
const LONG_QUEUE = 2000;
/** @type {{owner: Player, undo: Undo} | undefined} What the Undo on the screen does. */
let offered;

/** Only if it is for the player in use. */
const undoOnScreen = () => (isOfferingUndo() && offered?.owner === player ? offered.undo : undefined);

/** @param {string} message @param {Undo | undefined} undo */
function offerUndo(message, undo) {
  const owner = player;
  offered = undo && { owner, undo };
  if (!undo) return;
  toast(message, async () => {
    choose(owner);
    const dropped = await undo.restore();
    if (dropped > 0) toast(`${counted(dropped, "song")} could not be brought back.`);
  });
}

/** @param {Player} owner */
async function mayDiscardQueueOf(owner) {
  const { length } = owner.status;
  const isLong = owner === speakers && length > LONG_QUEUE;
  return !isLong || confirm("Discard the queue?", `It has ${counted(length, "song")}.`, "Discard");
}

/**
 * Other people may have built the queue, so it is never lost without a way back.
 * @param {string} message
 * @param {(earlier: Undo | undefined) => Promise<Undo | undefined>} replace
 */
async function replaceQueue(message, replace) {
  if (!(await mayDiscardQueueOf(player))) return;
  // After two taps in a row, Undo goes back to before the first.
  const earlier = undoOnScreen();
  const undo = await replace(earlier);
  // The other tap may have had no reply yet when this one was made.
  offerUndo(message, earlier ? undo : (undoOnScreen() ?? undo));
}

export const clearQueue = () => replaceQueue("Cleared the queue", (earlier) => player.clear(earlier));

/**
 * Moves the queue and the position to the other player.
 * @param {Player} chosen
 */
export async function handOver(chosen) {
  const former = player;
  const session = former === speakers && connection.isAway ? undefined : await former.session();
  if (!session) return choose(chosen);
  if (session.serverQueue !== state.status.playlist && !(await mayDiscardQueueOf(chosen))) return;
  const undo = await chosen.takeOver(session);
  choose(chosen);
  const restore = async () => {
    const dropped = (await undo?.restore()) ?? 0;
    choose(former);
    if (session.isPlaying) await former.play();
    return dropped;
  };
  offerUndo(`Moved to ${chosen === device ? "this device" : "the speakers"}`, undo && { ...undo, restore });
  if (former.status.length > session.songs.length)
    toast(`${counted(session.songs.length, "song")} of the queue came along.`);
  try {
    if (session.isPlaying) await former.pause();
    if (session.sleep) await former.setSleep(undefined);
  } catch (error) {
    toast(`The speakers play on. ${explain(error)}`);
  }
}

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
  const uris = source?.[0] === "uri" ? [source[1]] : (await songs(0, EVERYTHING)).map(({ file }) => file);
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
  /** @param {string} message @returns {(added: {isWhole: boolean}) => void} */
  const tell =
    (message) =>
    ({ isWhole }) =>
      toast(isWhole ? message : `Added the first ${counted(MOST_SONGS, "song")}`);
  return [
    { label: "Play next", icon: "playNext", act: () => player.addNext(music).then(tell(`${next}: ${music.name}`)) },
    { label: "Add to queue", icon: "queue", act: () => player.append(music).then(tell("Added to the queue")) },
    { label: "Add to playlist", icon: "playlist", act: () => addToPlaylist(music) },
  ];
}
