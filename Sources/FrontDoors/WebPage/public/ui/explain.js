// Errors in plain words.
import { Refusal, Unreachable } from "../server/protocol.js";
import { lastPart } from "./format.js";

/** @type {[RegExp, string | ((...parts: string[]) => string)][]} The protocol's terse messages. */
const PLAIN = [
  [/^Bad song index/, "That song is no longer there."],
  [/^No such song/, "That song is no longer in the library."],
  [/^No such directory/, "That file or folder is no longer there."],
  [/^No such playlist/, "That playlist no longer exists."],
  [/^Playlist already exists/, "There is a playlist of that name already."],
  [/^A key has that name/, "There is a key of that name already."],
  [/^Not playing/, "Nothing is playing."],
  [/^No mixer/, "These speakers have no volume control."],
  [/^Playlist is too large/, "The queue is full."],
  [/^Failed to decode (.*?): (.*)/, (_, uri, reason) => `Could not play “${lastPart(uri)}”. ${sentence(reason)}`],
];

/** @param {string} text */
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");

/** @param {unknown} error Or its message. */
export function explain(error) {
  if (error instanceof Unreachable) return "Cannot reach Nightjar.";
  if (error instanceof Refusal && error.wantsPassword) return "That needs a password.";
  const message = error instanceof Error ? error.message : String(error);
  for (const [pattern, plain] of PLAIN) {
    const match = pattern.exec(message);
    if (match) return typeof plain === "string" ? plain : plain(...match);
  }
  return sentence(message || "That did not work");
}
