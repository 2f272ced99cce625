// The server's own player.
import { MOST_SONGS, songsToPlay, startOfPart } from "../music.js";
import { fields, having, records, run, runAll, runEach } from "../server/protocol.js";
import { state } from "../server/state.js";
import { isStation } from "./streams.js";

/** @typedef {import("./player.js").Player} Player */
/** @typedef {import("./player.js").Undo} Undo */
/** @typedef {import("./player.js").Repeat} Repeat */
/** @typedef {import("../music.js").Music} Music */
/** @typedef {import("../server/protocol.js").Command} Command */
/** @typedef {{songs: import("../server/protocol.js").Fields[], index: number}} List */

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
 * Leaves out what has left the library since the list was made. The next song then begins in place of a missing one.
 * @param {List} list
 * @returns {Promise<List>}
 */
async function stillThere({ songs, index }) {
  const counts = await runAll(songs.map(({ file }) => ["count", having({ file })]));
  const isThere = songs.map((song, place) => isStation(song) || fields(counts[place]).songs !== "0");
  const left = songs.filter((_, place) => isThere[place]);
  if (left.length === 0) throw new Error("None of these songs is in the library any more.");
  return { songs: left, index: Math.min(left.length - 1, isThere.slice(0, index).filter(Boolean).length) };
}

/**
 * Replaces the queue with songs that no filter names. It is one command list, so that nothing comes in between.
 * @param {List} list
 * @param {Command[]} opening What is done before the song at the index is heard.
 * @param {Undo} [earlier]
 */
async function replaceWithList({ songs, index }, opening, earlier) {
  const [reply] = await runAll([
    ["replacequeue", "uri", songs[index].file, ...continuing(earlier)],
    ...songs.slice(0, index).map(({ file }) => ["add", file, "-0"]),
    ...songs.slice(index + 1).map(({ file }) => ["add", file]),
    ...opening,
  ]);
  return undoIn(reply);
}

/** @param {Music} music @param {(source: ["uri" | "filter" | "playlist", string]) => Command} command */
async function commandsFor(music, command) {
  if (music.source && !music.isSorted) return [command(music.source)];
  return (await music.songs(0, MOST_SONGS)).map(({ file }) => command(["uri", file]));
}

/** @param {Command[]} commands */
const add = async (commands) => (await runAll(commands), { isWhole: commands.length < MOST_SONGS });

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
      const list = await songsToPlay(music, start);
      return replaceWithList(music.source ? list : await stillThere(list), [], earlier);
    }
    const first = typeof start === "string" ? [] : ["song", start.file, "position", start.index];
    const opening = start === "shuffled" ? ["shuffle", 1] : first;
    return undoIn(await run("replacequeue", ...music.source, ...opening, ...continuing(earlier)));
  }

  /** @type {Player["clear"]} */
  clear = async (earlier) => undoIn(await run("replacequeue", ...continuing(earlier)));

  /** @type {Player["addNext"]} */
  addNext = async (music) => add((await commandsFor(music, (source) => ["addnext", ...source])).reverse());

  /** @type {Player["append"]} */
  append = async (music) => add(await commandsFor(music, ([kind, name]) => [APPEND_COMMANDS[kind], name]));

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
      autoplays: this.status.autoplays,
      sleep: this.status.sleep,
      serverQueue: status.playlist,
    };
  }

  /** @type {Player["takeOver"]} */
  async takeOver(session) {
    const { songs, index, position, isPlaying, repeat } = session;
    const opening = [["pause", isPlaying ? 0 : 1], ...repeatCommands(repeat)];
    if (session.sleep) await this.setSleep(session.sleep);
    if (session.autoplays && !this.status.autoplays) await this.setAutoplay(true);
    const { Id } = songs[index];
    const [status, entry] = await runEach([["status"], ["playlistid", Id]]);
    // A queue that only went there and back stays whole, with its priorities and all that did not fit.
    const isSameQueue = fields(status ?? []).playlist === session.serverQueue;
    if (isSameQueue && fields(entry ?? []).file === songs[index].file) {
      await runAll([["seekid", Id, position], ...opening]);
      return undefined;
    }
    const list = await stillThere(session);
    const seek = position > 0 && list.songs[list.index] === songs[index] ? [["seekcur", position]] : [];
    return replaceWithList(list, [["random", 0], ...seek, ...opening]);
  }
}
