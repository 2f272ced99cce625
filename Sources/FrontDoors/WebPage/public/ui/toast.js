import { element, pressable } from "./dom.js";

export const toasts = element("div.toasts", { role: "status" });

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
  // An open dialog hides all that is not in it.
  ([...document.querySelectorAll("dialog[open]")].pop() ?? document.body).append(toasts);
  toasts.closest("dialog")?.addEventListener("close", () => document.body.append(toasts));
  setTimeout(() => shown.remove(), (undo ? 8000 : 2500) + 40 * message.length);
}
