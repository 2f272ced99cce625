// Follows the server through `idle`, and tells the page what has changed.
import { Refusal, Unreachable, fields, post, records, run, runAll } from "./protocol.js";

/** @typedef {import("./protocol.js").Fields} Fields */

const SUBSYSTEMS = [
  "database",
  "update",
  "mount",
  "stored_playlist",
  "playlist",
  "player",
  "mixer",
  "options",
  "output",
];
const IDLES_PER_REQUEST = 500;
const news = new EventTarget();
let listening = new AbortController();

export const state = {
  /** @type {Fields} */
  status: {},
  /** @type {Fields | undefined} */
  song: undefined,
  fetchedAt: 0,
  /** @type {unknown} Why the server cannot be followed just now. */
  trouble: undefined,
};

/** In seconds. */
export function elapsed() {
  const since = state.status.state === "play" && !state.trouble ? (performance.now() - state.fetchedAt) / 1000 : 0;
  return Math.min(Number(state.status.elapsed ?? 0) + since, Number(state.status.duration ?? Infinity));
}

/**
 * Besides the protocol's subsystems there is `connection`.
 * @param {string[]} subsystems
 * @param {() => unknown} listener
 * @param {AbortSignal} [signal]
 */
export function onChange(subsystems, listener, signal) {
  const hear = (/** @type {Event} */ event) => {
    if (event instanceof CustomEvent && subsystems.some((name) => event.detail.includes(name))) listener();
  };
  news.addEventListener("change", hear, { signal });
}

/**
 * Calls the listener now too.
 * @param {string[]} subsystems
 * @param {() => unknown} listener
 * @param {AbortSignal} [signal]
 */
export function follow(subsystems, listener, signal) {
  onChange(subsystems, listener, signal);
  listener();
}

/** @param {string[]} changed */
const announce = (changed) => news.dispatchEvent(new CustomEvent("change", { detail: changed }));

/** @param {string[]} changed */
async function refresh(changed) {
  const [status, song] = await runAll([["status"], ["currentsong"]]);
  Object.assign(state, { status: fields(status), song: records(song, "file")[0], fetchedAt: performance.now() });
  state.trouble = undefined;
  announce(changed);
}

/** @param {AbortSignal} signal */
async function listen(signal) {
  // Asks for the password, if one is needed, before the stream opens.
  await run("status");
  const idle = `idle ${SUBSYSTEMS.join(" ")}\n`;
  const response = await post("api/mpd", "ping\n" + idle.repeat(IDLES_PER_REQUEST), signal);
  if (!response.ok || !response.body) throw new Unreachable();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  // Whatever happened before this session began is unknown.
  let changed = [...SUBSYSTEMS, "connection"];
  let unread = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unread + piece.value).split("\n");
    unread = lines.pop() ?? "";
    changed.push(...lines.filter((line) => line.startsWith("changed: ")).map((line) => line.slice(9)));
    if (changed.length > 0) await refresh(changed);
    changed = [];
  }
}

/** A hidden page lets go of its stream, since a browser has only six connections for all its tabs. */
export async function connect() {
  listening.abort();
  const { signal } = (listening = new AbortController());
  for (let failures = 0; !signal.aborted && !document.hidden; ) {
    try {
      await listen(signal);
    } catch (error) {
      if (signal.aborted) return;
      failures = state.trouble ? failures + 1 : 0;
      state.trouble = error;
      announce(["connection"]);
      if (error instanceof Refusal) return;
      await new Promise((resolve) => setTimeout(resolve, Math.min(3000, 250 * 2 ** failures)));
    }
  }
}
