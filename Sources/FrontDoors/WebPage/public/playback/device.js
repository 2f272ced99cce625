// This browser's own player.
import { MOST_SONGS, songsToPlay } from "../music.js";
import { announce } from "../news.js";
import { isKept } from "../offline/store.js";
import { Unreachable, runEach } from "../server/protocol.js";
import { explain } from "../ui/explain.js";
import { titleOf } from "../ui/format.js";
import { Deck } from "./deck.js";
import * as saved from "./device-memory.js";
import { DeviceQueue } from "./device-queue.js";
import { isVolumeLocked, levelOf } from "./gain.js";
import { learnAlbums, similarTo } from "./lookups.js";
import { Hearing } from "./reports.js";
import { SleepTimer } from "./sleep-timer.js";
import { LockedOut, whyUnplayable } from "./streams.js";
import { Lookahead, prepare } from "./tracks.js";

/** @typedef {import("./player.js").Player} Player */
/** @typedef {import("./player.js").Undo} Undo */
/** @typedef {import("./device-memory.js").Opening} Opening */

const MOST_FAILURES_IN_A_ROW = 10;
/** How many songs autoplay keeps ahead. */
const SONGS_AHEAD = 2;

/** @implements {Player} */
export class DevicePlayer {
  name = "This device";
  #options = saved.recallOptions();
  /** @type {Deck} */
  #deck = new Deck({
    didChange: () => this.#didChange(),
    didProgress: () => this.#didProgress(),
    didEnd: () => this.#didEnd(),
    didFail: () => this.#didFail(),
  });
  #lookahead = new Lookahead();
  #queue = DeviceQueue.of([], 0);
  /** @type {Opening} How the current song starts, while the deck does not have it. */
  #opening = {};
  /** @type {Hearing | undefined} */
  #hearing;
  #sleep = new SleepTimer();
  /** @type {string | undefined} */
  #problem;
  /** Counts the starts, so that one that was overtaken gives up. */
  #starts = 0;
  #failures = 0;
  #isRefilling = false;

  constructor() {
    this.#adoptSaved();
    saved.onUseInAnotherTab(() => {
      this.#adoptSaved();
      announce("playback", "queue");
    });
    addEventListener("pagehide", () => this.#deck.track && this.#savePlace());
  }

  get audio() {
    return this.#deck.audio;
  }

  /** @returns {import("./player.js").Status} */
  get status() {
    const song = this.#queue.current;
    return {
      ...this.#options,
      state: this.#deck.isPlaying ? "play" : song ? "pause" : "stop",
      song,
      duration: Number(song?.duration ?? 0),
      length: this.#queue.entries.length,
      canReorder: true,
      sleep: this.#sleep.pending,
      volume: isVolumeLocked() ? undefined : this.#options.volume,
      problem: this.#problem,
    };
  }

  get elapsed() {
    return this.#deck.position;
  }

  play() {
    if (!this.#queue.current) return;
    this.#sleep.setting = this.#sleep.pending;
    this.#problem = undefined;
    this.#deck.play();
    if (this.#deck.track) this.#didChange();
    else this.#start(this.#queue.index, this.#opening);
  }

  pause() {
    if (!this.#deck.isPlaying) return;
    this.#deck.pause();
    this.#didChange();
  }

  next = () => this.#moveOn();

  previous() {
    const { index, entries } = this.#queue;
    return this.#start(index > 0 ? index - 1 : this.#options.repeat === "off" ? 0 : entries.length - 1);
  }

  /** @type {Player["seek"]} */
  seek(seconds) {
    this.#opening.position = seconds;
    this.#deck.seek(seconds);
    this.#hearing?.seekTo(seconds);
    this.#didChange();
  }

  /** @type {Player["setVolume"]} */
  setVolume = (volume) => this.#set({ volume });
  /** @type {Player["setRepeat"]} */
  setRepeat = (repeat) => this.#set({ repeat });
  /** @type {Player["setAutoplay"]} */
  setAutoplay = (autoplays) => this.#set({ autoplays });

  /** @param {boolean} isShuffled @param {boolean} shufflesAlbums */
  async setShuffle(isShuffled, shufflesAlbums) {
    if (isShuffled && shufflesAlbums) await learnAlbums(this.#queue.entries);
    if (isShuffled) this.#queue.shuffle(shufflesAlbums);
    else this.#queue.unshuffle();
    this.#set({ isShuffled, shufflesAlbums });
    this.#didChangeQueue();
  }

  /** @type {Player["setSleep"]} */
  setSleep(sleep) {
    this.#sleep.setting = sleep;
    this.#didChange();
  }

  /** For when the ReplayGain setting has changed. */
  applyVolume() {
    const { track } = this.#deck;
    const level = track && track.level === undefined ? levelOf(track.facts, this.#shufflesSongs) : 1;
    // Loudness is heard on a curve.
    this.audio.volume = (this.#options.volume / 100) ** 2 * level * this.#sleep.fade;
  }

  /** @type {Player["replace"]} */
  async replace(music, start, earlier) {
    const { songs, index } = await songsToPlay(music, start);
    const queue = DeviceQueue.of(songs, index);
    const { isShuffled, shufflesAlbums } = this.#options;
    if (isShuffled && shufflesAlbums) await learnAlbums(queue.entries);
    if (isShuffled) queue.shuffle(shufflesAlbums);
    const undo = this.#install(queue, true);
    return earlier ?? undo;
  }

  /** @type {Player["clear"]} */
  async clear(earlier) {
    const undo = this.#install(DeviceQueue.of([], 0), false);
    return earlier ?? undo;
  }

  /** @type {Player["addNext"]} */
  addNext = async (music) => this.#add(await music.songs(0, MOST_SONGS), "next");
  /** @type {Player["append"]} */
  append = async (music) => this.#add(await music.songs(0, MOST_SONGS), "last");

  /** @type {Player["entries"]} */
  async entries(start, end) {
    const { entries, index } = this.#queue;
    return { total: entries.length, current: index, items: entries.slice(start, end) };
  }

  /** @type {Player["playEntry"]} */
  playEntry(id) {
    this.#deck.isPlaying = true;
    this.#problem = undefined;
    return this.#start(this.#queue.indexOf(id));
  }

  /** @type {Player["remove"]} */
  remove(id) {
    const wasCurrent = this.#queue.current?.Id === id;
    if (wasCurrent && this.#followingIndex === undefined) this.#deck.pause();
    this.#queue.remove(id);
    if (wasCurrent) this.#start(this.#queue.index);
    this.#didChangeQueue();
  }

  /** @type {Player["moveNext"]} */
  moveNext(id) {
    const { index } = this.#queue;
    this.move(id, this.#queue.indexOf(id) < index ? index : index + 1);
  }

  /** @type {Player["move"]} */
  move(id, to) {
    this.#queue.move(id, to);
    this.#didChangeQueue();
  }

  /** @type {Player["saveAs"]} */
  saveAs = (name) => runEach(this.#queue.entries.map(({ file }) => ["playlistadd", name, file]));

  /** @type {Player["session"]} */
  async session() {
    const { entries: songs, index, serverQueue } = this.#queue;
    const { isPlaying, position } = this.#deck;
    const { repeat, autoplays, sleep } = this.status;
    return songs[index] && { songs, index, position, isPlaying, repeat, autoplays, sleep, serverQueue };
  }

  /** @type {Player["takeOver"]} */
  async takeOver({ songs, index, position, isPlaying, repeat, autoplays, sleep, serverQueue }) {
    this.#sleep.setting = sleep;
    this.#set({ repeat, autoplays, isShuffled: false });
    return this.#install(DeviceQueue.of(songs, index, serverQueue), isPlaying, { position: position || undefined });
  }

  /** @returns {Opening} How the current song would go on. */
  get #place() {
    return this.#hearing ? { position: this.#deck.position, heard: this.#hearing.heard } : this.#opening;
  }

  get #shufflesSongs() {
    return this.#options.isShuffled && !this.#options.shufflesAlbums;
  }

  get #followingIndex() {
    const { index, entries } = this.#queue;
    return index + 1 < entries.length ? index + 1 : this.#options.repeat === "off" ? undefined : 0;
  }

  /** @param {Partial<import("./player.js").Status>} changes */
  #set(changes) {
    saved.rememberOptions(Object.assign(this.#options, changes));
    this.#didChange();
  }

  /** @param {import("../server/protocol.js").Fields[]} songs @param {"next" | "last"} where */
  #add(songs, where) {
    this.#queue.add(songs, where);
    this.#didChangeQueue();
    return { isWhole: songs.length < MOST_SONGS };
  }

  /** @param {DeviceQueue} queue @param {boolean} plays @param {Opening} [opening] @returns {Undo | undefined} */
  #install(queue, plays, opening) {
    const [former, isPlaying, place] = [this.#queue, this.#deck.isPlaying, this.#place];
    this.#problem = undefined;
    this.#queue = queue;
    this.#deck.isPlaying = plays;
    this.#failures = 0;
    this.#start(queue.index, opening);
    this.#didChangeQueue();
    const restore = async () => (this.#install(former, isPlaying, place), 0);
    return former.current && { restore };
  }

  /**
   * Makes an entry current. Its sound is loaded only if the deck is to play.
   * @param {number} index
   * @param {Opening} opening
   */
  async #start(index, opening = {}) {
    const start = ++this.#starts;
    this.#hearing?.noteBookmark();
    this.#hearing = undefined;
    this.#queue.index = Math.max(0, index);
    this.#opening = { ...opening };
    const song = this.#queue.current;
    if (!song) this.#deck.pause();
    this.#deck.unload(opening.position ?? 0);
    this.#didChange();
    if (!song || !this.#deck.isPlaying) return;
    // Without a wait in between, a locked phone lets the music go on.
    const track = this.#lookahead.take(song) ?? (await prepare(song, this.#shufflesSongs));
    if (start !== this.#starts) return;
    const { position = track.bookmark, heard = 0 } = this.#opening;
    this.#hearing = new Hearing(track, position, heard);
    this.#deck.load(track, position);
    this.#didChange();
  }

  /** At the end of the queue, it stops at the start. */
  async #moveOn() {
    const start = this.#starts;
    if (this.#followingIndex === undefined) await this.#refill();
    if (start !== this.#starts) return;
    if (this.#followingIndex === undefined) this.#deck.pause();
    await this.#start(this.#followingIndex ?? 0);
  }

  #didEnd() {
    const { current, entries, index } = this.#queue;
    this.#hearing?.playTo(Math.max(this.#deck.position, Number(current?.duration ?? 0)));
    this.#failures = 0;
    if (this.#sleep.endsBetween(current, entries[index + 1])) this.#fallAsleep();
    return this.#options.repeat === "one" ? this.#start(index, { position: 0 }) : this.#moveOn();
  }

  /** With the server away, it goes on with what is downloaded, or else keeps its place. */
  async #didFail() {
    const [start, { current, entries, index }] = [this.#starts, this.#queue];
    if (!current) return;
    const reason = await whyUnplayable(current);
    if (start !== this.#starts) return;
    this.#problem = `Could not play “${titleOf(current)}”. ${explain(reason)}`;
    const isAway = reason instanceof Unreachable || reason instanceof LockedOut;
    const next = entries.findIndex((entry, place) => place > index && (!isAway || isKept(entry)));
    if (next >= 0 && ++this.#failures < MOST_FAILURES_IN_A_ROW) return this.#start(next);
    this.#failures = 0;
    this.#deck.pause();
    return this.#start(index, this.#place);
  }

  #fallAsleep() {
    this.#sleep.setting = undefined;
    this.#deck.pause();
  }

  #didProgress() {
    const second = Math.floor(this.#hearing?.heard ?? 0);
    if (this.#deck.isPlaying) this.#hearing?.playTo(this.#deck.position);
    if (Math.floor(this.#hearing?.heard ?? 0) !== second) this.#savePlace();
    if (!this.#sleep.isUp) return this.applyVolume();
    this.#fallAsleep();
    this.#didChange();
  }

  #didChange() {
    if (!this.#deck.isPlaying) this.#hearing?.noteBookmark();
    this.applyVolume();
    this.#savePlace();
    announce("playback");
    // The song that is heard gets the network first.
    if (this.#deck.hasSounded) this.#lookAhead();
  }

  #didChangeQueue() {
    saved.rememberQueue(this.#queue);
    announce("queue");
    this.#didChange();
  }

  #savePlace() {
    saved.rememberPlace(this.#queue.index, this.#place);
  }

  /** Only one tab plays. This one falls silent, and saves nothing. */
  #adoptSaved() {
    this.#starts += 1;
    this.#hearing = undefined;
    this.#options = saved.recallOptions();
    ({ queue: this.#queue, opening: this.#opening } = saved.recallQueue());
    this.#deck.unload(this.#opening.position ?? 0);
    this.#deck.pause();
  }

  #lookAhead() {
    const { entries, index } = this.#queue;
    const next = this.#options.repeat === "one" ? index : this.#followingIndex;
    this.#lookahead.load(next === undefined ? undefined : entries[next], this.#shufflesSongs);
    if (this.#sleep.setting === "album") learnAlbums(entries.slice(index, index + 2));
    this.#refill();
  }

  async #refill() {
    const queue = this.#queue;
    const wanted = queue.index + 1 + SONGS_AHEAD - queue.entries.length;
    const { autoplays, repeat } = this.#options;
    if (!autoplays || repeat !== "off" || wanted <= 0 || !queue.current || this.#isRefilling) return;
    this.#isRefilling = true;
    const songs = await similarTo(queue.current, queue.entries);
    if (queue === this.#queue && songs.length > 0) this.#add(songs.slice(0, wanted), "last");
    this.#isRefilling = false;
  }
}
