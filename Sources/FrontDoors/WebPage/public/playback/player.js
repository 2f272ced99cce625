// The two players, and which of them the page controls.
import { recall, remember } from "../memory.js";
import { announce, onChange } from "../news.js";
import { DevicePlayer } from "./device.js";
import { SpeakerPlayer } from "./speakers.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {import("../music.js").Music} Music */
/** @typedef {void | Promise<unknown>} Done */
/** @typedef {"off" | "all" | "one"} Repeat */
/** @typedef {number | "album" | undefined} Sleep A time as `Date.now` counts, the end of the album, or never. */
/**
 * @typedef {object} Status
 * @property {"play" | "pause" | "stop"} state
 * @property {Fields | undefined} song The current entry of the queue. Every entry has an `Id`.
 * @property {number} duration In seconds, and zero if it is unknown.
 * @property {number} length Of the queue.
 * @property {boolean} isShuffled
 * @property {boolean} shufflesAlbums
 * @property {boolean} canReorder
 * @property {Repeat} repeat
 * @property {boolean} autoplays
 * @property {Sleep} sleep
 * @property {number | undefined} volume In percent. Undefined where the page cannot set it.
 * @property {string | undefined} problem
 */
/**
 * @typedef {object} Session What one player hands to the other.
 * @property {Fields[]} songs In the order in which they play.
 * @property {number} index
 * @property {number} position
 * @property {boolean} isPlaying
 * @property {Repeat} repeat
 * @property {boolean} autoplays
 * @property {Sleep} sleep
 * @property {string} [serverQueue] The version of the server's queue that the songs are still the entries of.
 */
/**
 * @typedef {object} Undo The way back to a queue that was replaced.
 * @property {string} [id]
 * @property {() => Promise<number>} restore Gives the number of songs that could not be brought back.
 */
/**
 * @typedef {object} Player
 * @property {string} name
 * @property {Status} status
 * @property {number} elapsed In seconds.
 * @property {() => Done} play
 * @property {() => Done} pause
 * @property {() => Done} next
 * @property {() => Done} previous
 * @property {(seconds: number) => Done} seek
 * @property {(percent: number) => Done} setVolume
 * @property {(isOn: boolean, byAlbums: boolean) => Done} setShuffle
 * @property {(repeat: Repeat) => Done} setRepeat
 * @property {(isOn: boolean) => Done} setAutoplay
 * @property {(sleep: Sleep) => Done} setSleep
 * @property {(music: Music, start: import("../music.js").Start, earlier?: Undo) => Promise<Undo | undefined>} replace
 * @property {(earlier?: Undo) => Promise<Undo | undefined>} clear
 * @property {(music: Music) => Promise<{isWhole: boolean}>} addNext
 * @property {(music: Music) => Promise<{isWhole: boolean}>} append
 * @property {(start: number, end: number) => Promise<{total: number, current: number, items: Fields[]}>} entries
 * @property {(id: string) => Done} playEntry
 * @property {(id: string) => Done} remove
 * @property {(id: string) => Done} moveNext
 * @property {(id: string, to: number) => Done} move
 * @property {(name: string) => Promise<unknown>} saveAs
 * @property {() => Promise<Session | undefined>} session
 * @property {(session: Session) => Promise<Undo | undefined>} takeOver
 */

export const speakers = new SpeakerPlayer();
export const device = new DevicePlayer();

/** @type {Player} The one that the page shows and controls. */
export let player = recall("playsHere", false) ? device : speakers;

/** @param {Player} chosen */
export function choose(chosen) {
  // The speakers may play on for others. This browser would have no controls left.
  if (chosen !== device) device.pause();
  player = chosen;
  remember("playsHere", chosen === device);
  announce("playback", "queue");
}

export const togglePause = () => (player.status.state === "play" ? player.pause() : player.play());

/** To the start of the song or, from there, to the song before. */
export const goBack = () => (player.elapsed > 3 && player.status.duration ? player.seek(0) : player.previous());

onChange(["player", "playlist", "options", "mixer", "output", "connection"], () => announce("playback"));
// In random mode, the order changes with the options and with each jump.
onChange(["playlist", "options", "player"], () => player === speakers && announce("queue"));
