// Tells the server what this browser has played. Reports wait here while the server is away.
import { recall, remember } from "../memory.js";
import { onChange } from "../news.js";
import { runAll, runEach } from "../server/protocol.js";

/** @typedef {import("../server/protocol.js").Command} Command */
/** @typedef {import("../server/protocol.js").Fields} Fields */

/** The server's own rules, in seconds: what counts as a play, and how near to an end a bookmark can be. */
const PLAY = { shortestSong: 10, enough: 240 };
const BOOKMARK = { margin: 5, every: 15 };
const MOST_WAITING = 5000;
const MANNER = { isQuiet: true, patience: 15_000 };
let isSending = false;

/** @returns {Command[]} */
const waiting = () => recall("reports", []);

/** @param {Command} command @param {string} file */
const isBookmarkIn = ([name, uri], file) => name === "setbookmark" && uri === file;

export const countWaitingPlays = () => waiting().filter(([name]) => name === "reportplay").length;

/**
 * The server counts a play of one song and time only once, so a report whose reply was lost does no harm.
 * @param {import("../server/protocol.js").Manner} [manner]
 */
export async function sendReports(manner) {
  for (let batch = waiting(); batch.length > 0; batch = waiting()) {
    await runEach(batch, manner);
    const sent = new Set(batch.map(String));
    const rest = waiting().filter((command) => !sent.has(String(command)));
    remember("reports", rest);
  }
}

/** What fails goes with the next report or the next connection, which may have the permission for it. */
async function send() {
  if (isSending) return;
  isSending = true;
  await sendReports(MANNER).catch(() => {});
  isSending = false;
}

/** @param {Command[]} reports */
function report(reports) {
  remember("reports", reports.slice(-MOST_WAITING));
  send();
}

/** @param {Fields} song @param {number} position */
function setBookmark({ file, duration }, position) {
  const isInside = position >= BOOKMARK.margin && position <= Number(duration) - BOOKMARK.margin;
  remember(`bookmark.${file}`, isInside ? position : undefined);
  const others = waiting().filter((command) => !isBookmarkIn(command, file));
  report([...others, ["setbookmark", file, isInside ? position.toFixed(3) : 0]]);
}

/**
 * The server's bookmark counts, unless it has yet to hear of this browser's.
 * @param {Fields} song
 * @param {Fields | undefined} facts What the server says now.
 */
export function bookmarkIn({ file }, facts) {
  const isServerBehind = waiting().some((command) => isBookmarkIn(command, file));
  return facts && !isServerBehind ? Number(facts.Bookmark ?? 0) : recall(`bookmark.${file}`, 0);
}

/** One playback of a song. It adds up the time that was really heard. */
export class Hearing {
  #track;
  #position;
  #bookmarked;
  /** @type {number | undefined} In seconds since 1970. */
  #began;
  heard;

  /** @param {import("./tracks.js").Track} track @param {number} position @param {number} heard Before a reload. */
  constructor(track, position, heard) {
    this.#track = track;
    this.#position = this.#bookmarked = position;
    this.heard = heard;
  }

  /** @param {number} position */
  seekTo(position) {
    this.#position = position;
  }

  /** @param {number} position */
  playTo(position) {
    const { song } = this.#track;
    if (position <= this.#position) return;
    if (this.#began === undefined) runAll([["reportstart", song.file]], MANNER).catch(() => {});
    this.#began ??= Math.floor(Date.now() / 1000 - this.heard);
    const duration = Number(song.duration);
    const enough = duration > PLAY.shortestSong ? Math.min(duration / 2, PLAY.enough) : Infinity;
    const before = this.heard;
    this.heard += position - this.#position;
    this.#position = position;
    if (before < enough && this.heard >= enough) report([...waiting(), ["reportplay", song.file, this.#began]]);
    if (Math.abs(position - this.#bookmarked) >= BOOKMARK.every) this.noteBookmark();
  }

  /** A player that has stood still must not undo what another has heard. */
  noteBookmark() {
    if (this.#track.facts.resumes !== "1" || this.#position === this.#bookmarked) return;
    this.#bookmarked = this.#position;
    setBookmark(this.#track.song, this.#position);
  }
}

onChange(["connection"], send);
