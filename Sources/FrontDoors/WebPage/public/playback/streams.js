// Fetching a song's sound from the server.
import { Unreachable, request, timeLimit } from "../server/protocol.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {{format?: "mp3", start?: number, level?: number}} Form Each part makes it a transcode. */

/** In milliseconds. An iPhone may not look into a file that it is not told to play. */
const TIME_TO_PROBE = 3000;
const TIME_TO_ANSWER = 6000;
const TYPES_OF_ONE_CODEC = ["audio/mpeg", "audio/flac"];
/** @type {Promise<unknown>} Whole songs are fetched one at a time, which leaves connections for commands. */
let lastFetch = Promise.resolve();

/** The server wants a password, as it does after a restart. */
export class LockedOut extends Error {}

/** @param {Fields} song */
export const isStation = (song) => song.file.includes("://");

/** @param {Fields} facts The reply to `songinfo`. Without it, the file is worth a try. */
export const mayPlay = ({ type }) => !type || new Audio().canPlayType(type) !== "";

/** @param {Fields} song @param {Form} [form] */
export function streamAddress(song, form = {}) {
  const given = Object.entries(form).filter(([, value]) => value !== undefined);
  return `api/stream?${new URLSearchParams([["uri", song.file], ...given.map(([key, value]) => [key, `${value}`])])}`;
}

/**
 * An audio element does not tell why it failed, so this asks. It gives an error in any case.
 * @param {Fields} song
 * @returns {Promise<unknown>}
 */
export async function whyUnplayable(song) {
  if (isStation(song)) return new Error("Radio plays only on the speakers.");
  try {
    const options = { headers: { Range: "bytes=0-0" }, signal: timeLimit(TIME_TO_ANSWER) };
    await open(song, { format: "mp3" }, options);
    return new Error("This browser cannot play it.");
  } catch (error) {
    return error;
  }
}

/** @param {Fields} song @param {Form} form @param {RequestInit} options */
async function open(song, form, options) {
  const response = await request(streamAddress(song, form), { ...options, cache: "no-store" });
  // These come from a proxy whose server is away.
  if (response.status === 502 || response.status === 504) throw new Unreachable();
  if (response.status === 403) throw new LockedOut("That needs a password.");
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/**
 * A media type does not tell ALAC from AAC, so the browser is shown the file itself.
 * @param {Blob} sound
 * @returns {Promise<boolean>}
 */
function isDecodable(sound) {
  const probe = new Audio(URL.createObjectURL(sound));
  return new Promise((resolve) => {
    probe.addEventListener("loadedmetadata", () => resolve(true));
    probe.addEventListener("error", () => resolve(false));
    setTimeout(() => resolve(true), TIME_TO_PROBE);
  }).finally(() => {
    URL.revokeObjectURL(probe.src);
    probe.removeAttribute("src");
    probe.load();
  });
}

/**
 * The whole song, transcoded if this browser cannot decode its file. Undefined if it is over the limit.
 * @param {Fields} song
 * @param {Fields} facts The reply to `songinfo`.
 * @param {{signal: AbortSignal, byteLimit?: number, level?: number}} options
 * @returns {Promise<Blob | undefined>}
 */
export function fetchPlayable(song, facts, { signal, byteLimit = Infinity, level }) {
  const fetchAs = async (/** @type {Form} */ form) => {
    const response = await open(song, form, { signal });
    if (Number(response.headers.get("Content-Length")) > byteLimit) return void (await response.body?.cancel());
    return response.blob().catch(() => Promise.reject(new Unreachable()));
  };
  const fetchBest = async () => {
    if (level === undefined && mayPlay(facts)) {
      const sound = await fetchAs({});
      if (!sound || TYPES_OF_ONE_CODEC.includes(facts.type) || (await isDecodable(sound))) return sound;
    }
    return fetchAs({ format: "mp3", level });
  };
  return (lastFetch = lastFetch.then(fetchBest, fetchBest));
}
