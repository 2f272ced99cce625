// Follows the server through `idle`, and notices when it no longer answers.
import { announce } from "../news.js";
import { Refusal, Unreachable, connection, fields, records, request, runAll } from "./protocol.js";

/** @typedef {import("./protocol.js").Fields} Fields */

const SUBSYSTEMS = "database update mount stored_playlist playlist player mixer options output sticker".split(" ");
const IDLES_PER_REQUEST = 500;
/** An `idle` is as silent on a frozen server as on a quiet one, so the page asks. Both are in milliseconds. */
const PING = { every: 4000, patience: 6000 };
let listening = new AbortController();

export const state = {
  /** @type {Fields} The replies to `status` and `playoptions`. */
  status: {},
  /** @type {Fields | undefined} */
  song: undefined,
  /** @type {Fields[]} Their attributes are fields too. */
  outputs: [],
  /** When `status` was true, as `Date.now` counts. */
  fetchedAt: 0,
  /** When the server last answered. */
  heardAt: 0,
  /** @type {unknown} Why the server cannot be followed just now. */
  trouble: undefined,
};

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {unknown} trouble */
function setTrouble(trouble) {
  state.trouble = trouble;
  connection.isAway = trouble instanceof Unreachable;
}

/**
 * Makes `attribute: room=Hall` a line of its own name.
 * @param {[string, string]} line
 * @returns {[string, string]}
 */
function asField([key, value]) {
  const end = value.indexOf("=");
  return key === "attribute" ? [value.slice(0, end), value.slice(end + 1)] : [key, value];
}

/** @param {string[]} changed @param {AbortSignal} signal */
async function refresh(changed, signal) {
  const commands = [["status"], ["playoptions"], ["currentsong"], ["outputs"]];
  const [status, options, song, outputs] = await runAll(commands, { isProbe: true });
  if (signal.aborted) return;
  state.status = fields([...status, ...options]);
  state.song = records(song, "file")[0];
  state.outputs = records(outputs.map(asField), "outputid").filter(({ plugin }) => plugin !== "dummy");
  state.fetchedAt = state.heardAt = Date.now();
  setTrouble(undefined);
  announce(...changed);
}

/** @param {AbortSignal} signal */
async function listen(signal) {
  const body = "ping\n" + `idle ${SUBSYSTEMS.join(" ")}\n`.repeat(IDLES_PER_REQUEST);
  const response = await request("api/mpd", { method: "POST", body, signal });
  if (!response.ok || !response.body) throw new Unreachable();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(() => Promise.reject(new Unreachable()));
  // Whatever happened before this session began is unknown.
  let changed = [...SUBSYSTEMS, "connection"];
  let unread = "";
  for (let piece = await read(); !piece.done; piece = await read()) {
    const lines = (unread + piece.value).split("\n");
    unread = lines.pop() ?? "";
    changed.push(...lines.filter((line) => line.startsWith("changed: ")).map((line) => line.slice(9)));
    if (changed.length > 0) await refresh(changed, signal);
    changed = [];
  }
}

/**
 * Throws when the server misses a ping.
 * @param {AbortSignal} signal
 */
async function watch(signal) {
  for (await pause(PING.every); !signal.aborted; await pause(PING.every)) {
    await runAll([["ping"]], { isProbe: true, patience: PING.patience });
    state.heardAt = Date.now();
  }
}

/** @param {AbortSignal} signal */
async function followOneSession(signal) {
  const session = new AbortController();
  signal.addEventListener("abort", () => session.abort(), { signal: session.signal });
  try {
    // Asks for the password, if one is needed, before the stream opens.
    await runAll([["status"]], { isProbe: true, patience: PING.patience });
    if (!signal.aborted) await Promise.race([listen(session.signal), watch(session.signal)]);
  } finally {
    session.abort();
  }
}

/** A hidden page lets go of its stream, since a browser has only six connections for all its tabs. */
export async function connect() {
  listening.abort();
  const { signal } = (listening = new AbortController());
  // Nothing would notice the server's return, and the music of a locked phone needs it.
  if (document.hidden) connection.isAway = false;
  for (let failures = 0; !signal.aborted && !document.hidden; ) {
    try {
      await followOneSession(signal);
    } catch (error) {
      if (signal.aborted) return;
      failures = state.trouble ? failures + 1 : 0;
      setTrouble(error);
      announce("connection");
      if (error instanceof Refusal) return;
      await pause(Math.min(3000, 250 * 2 ** failures));
    }
  }
}
