// What this browser's player remembers across a reload. All tabs share it.
import { recall, remember } from "../memory.js";
import { DeviceQueue } from "./device-queue.js";

/** @typedef {{position?: number, heard?: number}} Opening Without a position, a song starts at its bookmark. */

const KEYS = { options: "device.options", queue: "device.queue", place: "device.place" };

export const recallOptions = () =>
  recall(KEYS.options, {
    repeat: /** @type {import("./player.js").Repeat} */ ("off"),
    isShuffled: false,
    shufflesAlbums: false,
    autoplays: false,
    volume: 100,
  });

/** @returns {{queue: DeviceQueue, opening: Opening}} */
export function recallQueue() {
  const { index, ...opening } = recall(KEYS.place, { index: 0 });
  return { queue: new DeviceQueue(recall(KEYS.queue, { entries: [] }), index), opening };
}

/** @param {ReturnType<recallOptions>} options */
export const rememberOptions = (options) => remember(KEYS.options, options);

/** @param {DeviceQueue} queue */
export const rememberQueue = (queue) => remember(KEYS.queue, queue.saved);

/** @param {number} index @param {Opening} opening */
export const rememberPlace = (index, { position, heard = 0 }) => remember(KEYS.place, { index, position, heard });

/** @param {() => void} listener */
export const onUseInAnotherTab = (listener) =>
  addEventListener("storage", ({ key }) => Object.values(KEYS).includes(key ?? "") && listener());
