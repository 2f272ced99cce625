// Plays one song at a time through one audio element. An iPhone lets only an element that was once tapped play on.
import { state } from "../server/state.js";
import { mayPlay, streamAddress } from "./streams.js";

/** @typedef {import("./tracks.js").Track} Track */
/** @typedef {{didChange: () => void, didProgress: () => void, didEnd: () => void, didFail: () => void}} Listener */

/** After such a pause, the server may have dropped a transcode, and would encode it all again to go on. */
const MILLISECONDS_OF_LONG_PAUSE = 30_000;

/** WebKit now and then refuses a good file that it has whole, and takes it at the next try. */
const TRIES_OF_WHOLE_FILE = 4;

/** It also stops now and then with no error, at a song's start or after a seek, until the sound is opened again. */
const MILLISECONDS_UNTIL_STUCK = 5000;

export class Deck {
  audio = new Audio();
  /** @type {Track | undefined} */
  track;
  /** Whether it plays, or will as soon as it has sound. */
  isPlaying = false;
  /** Whether the track has come far enough to be heard. */
  hasSounded = false;
  #listener;
  #isTranscoded = false;
  /** Where in the song the element's sound begins. */
  #start = 0;
  /** @type {number | undefined} The position to go to, until the element can. */
  #target = 0;
  /** Where the last broken stream was opened again. */
  #reopenedAt = -1;
  #pausedAt = Infinity;
  #failures = 0;
  /** @type {number | undefined} The position at the last look, if it was to play and nothing has happened since. */
  #lookedAt;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    /** @param {string} event @param {() => void} handle */
    const on = (event, handle) => this.audio.addEventListener(event, () => this.track && handle());
    on("loadedmetadata", () => this.#goToTarget());
    on("timeupdate", listener.didProgress);
    on("playing", () => {
      this.hasSounded = true;
      listener.didChange();
    });
    on("ended", listener.didEnd);
    on("error", () => this.#recover());
    // The system pauses too, for a call or when the headphones are pulled.
    on("pause", () => this.audio.paused && !this.audio.ended && !this.audio.error && this.#setPlaying(false));
    on("play", () => !this.audio.paused && this.#setPlaying(true));
    for (const event of ["loadstart", "progress", "play", "seeking"]) on(event, () => (this.#lookedAt = undefined));
    setInterval(() => this.#reopenIfStuck(), MILLISECONDS_UNTIL_STUCK);
    addEventListener("click", () => this.audio.src || this.audio.load(), { capture: true, once: true });
  }

  /** In seconds. */
  get position() {
    return this.#target ?? this.#start + this.audio.currentTime;
  }

  /**
   * Falls silent until the next `load`.
   * @param {number} position What to show meanwhile.
   */
  unload(position) {
    this.track = undefined;
    this.hasSounded = false;
    this.#target = position;
    this.audio.pause();
  }

  /** @param {Track} track @param {number} position */
  load(track, position) {
    this.track = track;
    this.#isTranscoded = track.level !== undefined || !mayPlay(track.facts);
    this.#reopenedAt = -1;
    this.#failures = 0;
    this.#open(track, position);
  }

  /** @returns {void} */
  play() {
    this.isPlaying = true;
    if (!this.track) return;
    if (this.#isTranscodedStream && Date.now() - this.#pausedAt > MILLISECONDS_OF_LONG_PAUSE) {
      return this.#open(this.track, this.position);
    }
    this.#pausedAt = Infinity;
    // Other failures come as events.
    this.audio.play().catch((error) => error.name === "NotAllowedError" && this.#setPlaying(false));
  }

  pause() {
    this.#pausedAt = Date.now();
    this.isPlaying = false;
    this.audio.pause();
  }

  /** @param {number} position */
  seek(position) {
    const { track } = this;
    // The server would have to encode all that lies before the position.
    if (track && this.#isTranscodedStream) this.#open(track, position);
    else if (this.#target === undefined) this.audio.currentTime = position;
    else this.#target = position;
  }

  get #isTranscodedStream() {
    return this.#isTranscoded && !this.track?.sound;
  }

  /** @param {boolean} isPlaying */
  #setPlaying(isPlaying) {
    if (isPlaying === this.isPlaying) return;
    this.isPlaying = isPlaying;
    this.#listener.didChange();
  }

  /** @param {Track} track @param {number} position */
  #open({ song, sound, level }, position) {
    if (this.audio.src.startsWith("blob:")) URL.revokeObjectURL(this.audio.src);
    // A transcode must have some sound.
    this.#start = this.#isTranscodedStream ? Math.max(0, Math.min(position, Number(song.duration ?? Infinity) - 1)) : 0;
    this.#pausedAt = Infinity;
    this.#target = this.#isTranscodedStream ? this.#start : position;
    const form = this.#isTranscoded ? { format: /** @type {const} */ ("mp3"), start: this.#start, level } : {};
    this.audio.src = sound ? URL.createObjectURL(sound) : streamAddress(song, form);
    if (this.isPlaying) this.play();
  }

  #goToTarget() {
    const offset = (this.#target ?? 0) - this.#start;
    if (offset > 0) this.audio.currentTime = offset;
    this.#target = undefined;
  }

  #reopenIfStuck() {
    const { track, position } = this;
    const isStuck = this.isPlaying && position === this.#lookedAt;
    this.#lookedAt = this.isPlaying ? position : undefined;
    if (!track || !isStuck) return;
    // A stream that waits for a sleeping disk or for the network goes on by itself.
    const doesServerAnswer = Date.now() - state.heardAt < MILLISECONDS_UNTIL_STUCK;
    if (track.sound || (this.hasSounded && doesServerAnswer)) this.#open(track, position);
  }

  /** Tries the same sound again, then the file from the server, and then a transcode. */
  #recover() {
    const { track, position } = this;
    if (!track) return;
    const hasBroken = this.audio.error?.code === MediaError.MEDIA_ERR_NETWORK && position > this.#reopenedAt;
    if (hasBroken) this.#reopenedAt = position;
    else if (track.sound) track.sound = ++this.#failures < TRIES_OF_WHOLE_FILE ? track.sound : undefined;
    else if (!this.#isTranscoded) this.#isTranscoded = true;
    else return this.#listener.didFail();
    this.#open(track, position);
  }
}
