// The queue of this browser's own player.
import { shuffled } from "../music.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {{entries: Fields[], unshuffled?: string[], serverQueue?: string}} Saved */

/** With more, it would outgrow what a browser stores for a page. */
const CAPACITY = 5000;
const KEPT_FIELDS = "file Title Name credits Artist AlbumArtist Album Disc Track duration albumid".split(" ");

/** @param {Fields} song @param {string} id @returns {Fields} */
const entryFor = (song, id) => ({
  ...Object.fromEntries(KEPT_FIELDS.filter((key) => key in song).map((key) => [key, song[key]])),
  Id: id,
});

/** @param {Fields} song @param {string} tag */
const numberIn = (song, tag) => parseInt(song[tag]) || 0;

/**
 * The entries of each album, in the order of discs and tracks.
 * @param {Fields[]} entries
 */
function byAlbum(entries) {
  /** @type {Map<string, Fields[]>} */
  const albums = new Map();
  for (const entry of entries) {
    const key = entry.albumid || `entry ${entry.Id}`;
    if (!albums.has(key)) albums.set(key, []);
    albums.get(key)?.push(entry);
  }
  return [...albums.values()].map((songs) =>
    songs.sort((a, b) => numberIn(a, "Disc") - numberIn(b, "Disc") || numberIn(a, "Track") - numberIn(b, "Track")),
  );
}

export class DeviceQueue {
  /** @type {Fields[]} In the order in which they play. */
  entries;
  /** @type {string[] | undefined} While it is shuffled, the ids in the order to go back to. */
  unshuffled;
  /** @type {string | undefined} As in `Session`. */
  serverQueue;
  index;

  /** @param {Saved} saved @param {number} index */
  constructor({ entries, unshuffled, serverQueue }, index) {
    this.entries = [...entries];
    this.unshuffled = unshuffled && [...unshuffled];
    this.serverQueue = serverQueue;
    this.index = Math.max(0, Math.min(index, entries.length - 1));
  }

  /**
   * With `serverQueue`, the songs keep the ids that they have there.
   * @param {Fields[]} songs
   * @param {number} index
   * @param {string} [serverQueue]
   */
  static of(songs, index, serverQueue) {
    const entries = songs.map((song, place) => entryFor(song, serverQueue ? song.Id : String(place + 1)));
    return new DeviceQueue({ entries, serverQueue }, index);
  }

  /** @returns {Saved} */
  get saved() {
    return { entries: this.entries, unshuffled: this.unshuffled, serverQueue: this.serverQueue };
  }

  /** @returns {Fields | undefined} */
  get current() {
    return this.entries[this.index];
  }

  /** @param {string} id */
  indexOf(id) {
    return this.entries.findIndex(({ Id }) => Id === id);
  }

  /** @param {Fields[]} songs @param {"next" | "last"} where */
  add(songs, where) {
    const excess = this.entries.length + songs.length - CAPACITY;
    if (excess > this.index) throw new Error("The queue is full.");
    const lastID = Math.max(0, ...this.entries.map(({ Id }) => Number(Id)));
    const added = songs.map((song, offset) => entryFor(song, String(lastID + 1 + offset)));
    const afterCurrent = (this.unshuffled?.indexOf(this.current?.Id ?? "") ?? 0) + 1;
    this.unshuffled?.splice(where === "next" ? afterCurrent : Infinity, 0, ...added.map(({ Id }) => Id));
    this.#edit(() => {
      this.entries.splice(where === "next" ? this.index + 1 : Infinity, 0, ...added);
      // Those that were played first make room.
      this.entries.splice(0, excess);
    });
  }

  /**
   * If the current entry goes, the one after it is current.
   * @param {string} id
   */
  remove(id) {
    this.#edit(() => (this.entries = this.entries.filter(({ Id }) => Id !== id)));
  }

  /** @param {string} id @param {number} to */
  move(id, to) {
    const from = this.indexOf(id);
    if (from >= 0) this.#edit(() => this.entries.splice(to, 0, ...this.entries.splice(from, 1)));
  }

  /**
   * The current entry comes first, with its album if albums are played whole.
   * @param {boolean} byAlbums
   */
  shuffle(byAlbums) {
    this.unshuffled ??= this.entries.map(({ Id }) => Id);
    const groups = shuffled(byAlbums ? byAlbum(this.entries) : this.entries.map((entry) => [entry]));
    const own = groups.find((group) => this.current && group.includes(this.current)) ?? [];
    this.#edit(() => (this.entries = [...own, ...groups.filter((group) => group !== own).flat()]));
  }

  unshuffle() {
    const places = new Map(this.unshuffled?.map((id, place) => [id, place]));
    this.unshuffled = undefined;
    this.#edit(() => this.entries.sort((a, b) => (places.get(a.Id) ?? 0) - (places.get(b.Id) ?? 0)));
  }

  /**
   * The current entry stays current, wherever it goes.
   * @param {() => unknown} change
   */
  #edit(change) {
    const id = this.current?.Id ?? "";
    change();
    const found = this.indexOf(id);
    this.index = found >= 0 ? found : this.index < this.entries.length ? this.index : 0;
    this.serverQueue = undefined;
    const ids = new Set(this.entries.map(({ Id }) => Id));
    this.unshuffled = this.unshuffled?.filter((known) => ids.has(known));
  }
}
