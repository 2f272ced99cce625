// Getting a song ready to be played in this browser.
import { keptSong } from "../offline/store.js";
import { fields, runAll } from "../server/protocol.js";
import { isVolumeLocked, levelOf } from "./gain.js";
import { bookmarkIn } from "./reports.js";
import { fetchPlayable } from "./streams.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/**
 * @typedef {object} Track
 * @property {Fields} song
 * @property {Fields} facts The replies to `songinfo` and `songgain`.
 * @property {number} bookmark In seconds.
 * @property {Blob} [sound] Without it, the song is streamed.
 * @property {number} [level] The gain that the server is to apply, because this browser cannot.
 */

/** A larger song, such as a whole book, is streamed when its turn comes. */
const MOST_BYTES_AHEAD = 100 << 20;
/** How many milliseconds a song waits for its facts. */
const PATIENCE = { streamed: 5000, downloaded: 1500 };

/** @param {Fields} song @param {number} [patience] */
export async function fetchFacts(song, patience) {
  const commands = ["songinfo", "songgain"].map((name) => [name, song.file]);
  return fields((await runAll(commands, { isQuiet: true, patience })).flat());
}

/**
 * It never fails. A song without facts plays at its own level, or shows then what is wrong with it.
 * @param {Fields} song
 * @param {boolean} shufflesSongs
 * @returns {Promise<Track>}
 */
export async function prepare(song, shufflesSongs) {
  const kept = await keptSong(song);
  // A download needs the server only to learn where others have left it.
  const needsServer = !kept || kept.facts.resumes === "1";
  const patience = kept ? PATIENCE.downloaded : PATIENCE.streamed;
  const fresh = needsServer ? await fetchFacts(song, patience).catch(() => undefined) : undefined;
  const facts = fresh ?? kept?.facts ?? {};
  const level = isVolumeLocked() && !kept ? levelOf(facts, shufflesSongs) : 1;
  const bookmark = facts.resumes === "1" ? bookmarkIn(song, fresh) : 0;
  return { song, facts, bookmark, sound: kept?.sound, level: level < 1 ? level : undefined };
}

/** Loads the next song while the current one plays. */
export class Lookahead {
  /** @type {Fields | undefined} */
  #song;
  /** @type {Track | undefined} */
  #track;
  #loading = new AbortController();

  /** @param {Fields | undefined} song @param {boolean} shufflesSongs */
  async load(song, shufflesSongs) {
    if (song === this.#song) return;
    this.take(undefined);
    if (!song) return;
    this.#song = song;
    const { signal } = (this.#loading = new AbortController());
    const track = await prepare(song, shufflesSongs);
    if (signal.aborted || !track.facts.type) return;
    this.#track = track;
    const options = { signal, byteLimit: MOST_BYTES_AHEAD, level: track.level };
    // If this fails, the song is streamed in its turn.
    track.sound ??= await fetchPlayable(song, track.facts, options).catch(() => undefined);
  }

  /**
   * Gives as much of this song as has come, and ends the loading in any case.
   * @param {Fields | undefined} song
   */
  take(song) {
    const track = song === this.#song && this.#track ? { ...this.#track } : undefined;
    this.#loading.abort();
    this.#song = this.#track = undefined;
    return track;
  }
}
