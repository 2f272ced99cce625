// The server's own player.
import { MOST_SONGS, songsToPlay, startOfPart } from "../music.js";
import { fields, records, run, runAll, runEach } from "../server/protocol.js";
import { state } from "../server/state.js";

/** @typedef {import("./player.js").Player} Player */
/** @typedef {import("./player.js").Undo} Undo */
/** @typedef {import("./player.js").Repeat} Repeat */
/** @typedef {import("../music.js").Music} Music */
/** @typedef {import("../server/protocol.js").Command} Command */

const APPEND_COMMANDS = { uri: "add", filter: "findadd", playlist: "load" };

/** @param {Undo | undefined} earlier */
const continuing = (earlier) => (earlier?.id ? ["undo", earlier.id] : []);

/** @param {import("../server/protocol.js").Reply} reply To `replacequeue`. @returns {Undo | undefined} */
function undoIn(reply) {
  const id = fields(reply).undo;
  return id ? { id, restore: async () => Number(fields(await run("restorequeue", id)).dropped) } : undefined;
}

/** @param {Repeat} repeat @returns {Command[]} */
const repeatCommands = (repeat) => [
  ["repeat", repeat === "off" ? 0 : 1],
  ["single", repeat === "one" ? 1 : 0],
];

/**
 * Replaces the queue with songs that no filter names. Any but the first to play may have left the library.
 * @param {{songs: import("../server/protocol.js").Fields[], index: number}} list
 * @param {Command[]} opening What is done before that song is heard.
 * @param {Undo} [earlier]
 */
async function replaceWithList({ songs, index }, opening, earlier) {
  const [reply] = await runAll([["replacequeue", "uri", songs[index].file, ...continuing(earlier)], ...opening]);
  const before = songs.slice(0, index).map(({ file }) => ["add", file, "-0"]);
  await runEach([...before, ...songs.slice(index + 1).map(({ file }) => ["add", file])]);
  return undoIn(reply);
}

/** @param {Music} music @returns {Promise<["uri" | "filter" | "playlist", string][]>} */
async function sourcesOf(music) {
  if (music.source && !music.isSorted) return [music.source];
  return (await music.songs(0, MOST_SONGS)).map(({ file }) => ["uri", file]);
}

/** @implements {Player} */
export class SpeakerPlayer {
  name = "Speakers";

  /** Whether the server has outputs, and all of them are off. */
  get isSilenced() {
    return state.outputs.length > 0 && state.outputs.every(({ outputenabled }) => outputenabled === "0");
  }

  /** @returns {import("./player.js").Status} */
  get status() {
    const { status } = state;
    const isHeard = status.state === "play" && !state.trouble && !this.isSilenced;
    const sleepsIn = Number(status.sleeptimer);
    return {
      state: isHeard ? "play" : status.state === "play" || status.state === "pause" ? "pause" : "stop",
      song: state.song,
      duration: Number(status.duration ?? state.song?.duration ?? 0),
      length: Number(status.playlistlength ?? 0),
      isShuffled: status.random === "1",
      shufflesAlbums: status.randommode === "album",
      canReorder: status.random !== "1",
      repeat: status.repeat !== "1" ? "off" : status.single === "1" ? "one" : "all",
      autoplays: (status.autoplay ?? "off") !== "off",
      sleep: status.sleeptimer === "album" ? "album" : sleepsIn ? state.fetchedAt + 1000 * sleepsIn : undefined,
      volume: Number(status.volume) >= 0 ? Number(status.volume) : undefined,
      problem: this.isSilenced ? undefined : status.error,
    };
  }

  get elapsed() {
    const now = state.trouble ? state.heardAt : Date.now();
    const since = state.status.state === "play" ? (now - state.fetchedAt) / 1000 : 0;
    return Math.min(Number(state.status.elapsed ?? 0) + since, Number(state.status.duration ?? Infinity));
  }

  play = () => run("play");
  pause = () => run("pause", 1);
  next = () => run("next");
  previous = () => run("previous");
  /** @type {Player["seek"]} */
  seek = (seconds) => run("seekid", state.song?.Id ?? "", seconds);
  /** @type {Player["setVolume"]} */
  setVolume = (percent) => run("setvol", percent);
  /** @type {Player["setRepeat"]} */
  setRepeat = (repeat) => runAll(repeatCommands(repeat));

  /** @type {Player["setShuffle"]} */
  setShuffle = (isOn, byAlbums) =>
    runAll([
      ["randommode", byAlbums ? "album" : "song"],
      ["random", isOn ? 1 : 0],
    ]);

  /** @type {Player["setAutoplay"]} A filter that another client has set stays. */
  setAutoplay = (isOn) =>
    run("autoplay", isOn ? "similar" : "off", ...(state.status.autoplayfilter ? [state.status.autoplayfilter] : []));

  /** @type {Player["setSleep"]} */
  setSleep = (sleep) =>
    run("sleeptimer", typeof sleep === "number" ? Math.round((sleep - Date.now()) / 1000) : (sleep ?? "off"));

  /** @type {Player["replace"]} */
  async replace(music, start, earlier) {
    if (!music.source || (music.isSorted && start !== "shuffled")) {
      return replaceWithList(await songsToPlay(music, start), [], earlier);
    }
    const first = typeof start === "string" ? [] : ["song", start.file, "position", start.index];
    const opening = start === "shuffled" ? ["shuffle", 1] : first;
    return undoIn(await run("replacequeue", ...music.source, ...opening, ...continuing(earlier)));
  }

  /** @type {Player["clear"]} */
  clear = async (earlier) => undoIn(await run("replacequeue", ...continuing(earlier)));

  /** @type {Player["addNext"]} */
  addNext = async (music) => runAll((await sourcesOf(music)).reverse().map((source) => ["addnext", ...source]));

  /** @type {Player["append"]} */
  append = async (music) => runAll((await sourcesOf(music)).map(([kind, name]) => [APPEND_COMMANDS[kind], name]));

  /** @type {Player["entries"]} */
  async entries(start, end) {
    const reply = await run("playorder", `${start}:${end}`);
    const { total, current = "0" } = fields(reply.slice(0, 2));
    return { total: Number(total), current: Number(current), items: records(reply, "file") };
  }

  /** @type {Player["playEntry"]} */
  playEntry = (id) => run("playid", id);
  /** @type {Player["remove"]} */
  remove = (id) => run("deleteid", id);
  /** @type {Player["moveNext"]} */
  moveNext = (id) => run("movenext", id);
  /** @type {Player["move"]} */
  move = (id, to) => run("moveid", id, to);
  /** @type {Player["saveAs"]} */
  saveAs = (name) => run("save", name);

  /** @type {Player["session"]} */
  async session() {
    const start = startOfPart((await this.entries(0, 0)).current);
    const [order, reply] = await runAll([["playorder", `${start}:${start + MOST_SONGS}`], ["status"]]);
    const status = fields(reply);
    const songs = records(order, "file");
    if (songs.length === 0) return undefined;
    return {
      songs,
      index: Math.max(0, songs.map(({ Id }) => Id).indexOf(status.songid)),
      position: Number(status.elapsed ?? 0),
      isPlaying: status.state === "play",
      repeat: this.status.repeat,
      serverQueue: status.playlist,
    };
  }

  /** @type {Player["takeOver"]} */
  async takeOver(session) {
    const { songs, index, position, isPlaying, repeat } = session;
    const opening = [["pause", isPlaying ? 0 : 1], ...repeatCommands(repeat)];
    const { Id } = songs[index];
    const [status, entry] = await runEach([["status"], ["playlistid", Id]]);
    // A queue that only went there and back stays whole, with its priorities and all that did not fit.
    const isSameQueue = fields(status ?? []).playlist === session.serverQueue;
    if (isSameQueue && fields(entry ?? []).file === songs[index].file) {
      await runAll([["seekid", Id, position], ...opening]);
      return undefined;
    }
    return replaceWithList(session, [["random", 0], ...(position > 0 ? [["seekcur", position]] : []), ...opening]);
  }
}
