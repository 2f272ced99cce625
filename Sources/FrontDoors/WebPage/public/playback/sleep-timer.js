// The sleep timer of this browser's player. It is read as the music plays, since a locked phone holds timers back.

const FADE_MILLISECONDS = 10_000;

export class SleepTimer {
  /** @type {import("./player.js").Sleep} */
  setting;

  get #millisecondsLeft() {
    return typeof this.setting === "number" ? this.setting - Date.now() : Infinity;
  }

  get isUp() {
    return this.#millisecondsLeft <= 0;
  }

  /** Nothing, once the time is up. */
  get pending() {
    return this.isUp ? undefined : this.setting;
  }

  /** The factor for the volume. */
  get fade() {
    return Math.max(0, Math.min(1, this.#millisecondsLeft / FADE_MILLISECONDS));
  }

  /**
   * @param {import("../server/protocol.js").Fields | undefined} song
   * @param {import("../server/protocol.js").Fields | undefined} next
   */
  endsBetween(song, next) {
    return this.setting === "album" && (!song?.albumid || next?.albumid !== song.albumid);
  }
}
