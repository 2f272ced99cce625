// Tells the parts of the page what has changed.
// A topic is a subsystem of the server, or one of `connection`, `playback`, `queue`, `downloads` and `screen`.
import { unlessUnreachable } from "./server/protocol.js";

const news = new EventTarget();
/** @type {WeakMap<AbortSignal, Set<() => unknown>>} The listeners that have missed news, by their screens' signals. */
const resting = new WeakMap();

/** @param {string[]} topics */
export const announce = (...topics) => news.dispatchEvent(new CustomEvent("change", { detail: topics }));

/**
 * A server that is away is no error here. The banner tells of it, and its return is news on all its topics.
 * @param {() => unknown} listener
 */
const tell = (listener) => Promise.resolve(listener()).catch(unlessUnreachable);

/** @param {string[]} topics @param {() => unknown} listener @param {AbortSignal} [signal] */
export function onChange(topics, listener, signal) {
  const hear = (/** @type {Event} */ event) => {
    if (!(event instanceof CustomEvent && topics.some((topic) => event.detail.includes(topic)))) return;
    const missed = signal && resting.get(signal);
    if (missed) missed.add(listener);
    else tell(listener);
  };
  news.addEventListener("change", hear, { signal });
}

/**
 * Calls the listener now too.
 * @param {string[]} topics
 * @param {() => unknown} listener
 * @param {AbortSignal} [signal]
 */
export function follow(topics, listener, signal) {
  onChange(topics, listener, signal);
  tell(listener);
}

/**
 * For what the server does not announce. Calls the listener now, and again and again while its screen is in view.
 * @param {number} milliseconds
 * @param {() => unknown} listener
 * @param {AbortSignal} signal
 */
export async function every(milliseconds, listener, signal) {
  while (!signal.aborted) {
    if (!document.hidden && !resting.has(signal)) await tell(listener);
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}

/**
 * Holds back the news for a screen that is out of view, so that it costs the server nothing.
 * @param {AbortSignal} signal
 */
export const rest = (signal) => resting.set(signal, new Set());

/** @param {AbortSignal} signal */
export function wake(signal) {
  const missed = resting.get(signal);
  resting.delete(signal);
  missed?.forEach(tell);
}
