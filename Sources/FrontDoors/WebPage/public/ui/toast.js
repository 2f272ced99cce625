import { Refusal, Unreachable } from "../server/protocol.js";
import { element, pressable } from "./dom.js";

/** @type {Record<string, string>} The protocol's terse messages, in plain words. */
const PLAIN = {
  "Bad song index": "That song is no longer there.",
  "No such song": "That song is no longer in the library.",
  "No such directory": "That file or folder is no longer there.",
  "No such playlist": "That playlist no longer exists.",
  "Not playing": "Nothing is playing.",
  "No mixer": "This output has no volume control.",
  "Playlist is too large": "The queue is full.",
};

export const toasts = element("div.toasts", { role: "status" });

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Unreachable) return "Cannot reach Nightjar.";
  if (error instanceof Refusal && error.wantsPassword) return "That needs a password.";
  const message = error instanceof Error ? error.message : String(error);
  return PLAIN[message] ?? message.charAt(0).toUpperCase() + message.slice(1);
}

export const isOfferingUndo = () => toasts.querySelector("button") !== null;

/**
 * Takes the place of the last one of its kind, so that no plain message pushes an Undo away.
 * @param {string} message
 * @param {() => unknown} [undo]
 */
export function toast(message, undo) {
  const kind = undo ? "undoable" : "plain";
  const shown = element(`div.toast.${kind}`, {}, element("span", {}, message));
  if (undo) shown.append(pressable("button", () => (shown.remove(), undo()), "Undo"));
  toasts.querySelector(`.${kind}`)?.remove();
  toasts.prepend(shown);
  setTimeout(() => shown.remove(), (undo ? 8000 : 2500) + 40 * message.length);
}
