// The space bar plays and pauses.
import { togglePause } from "../../playback/player.js";

/** Whether the Tab key, and not a pointer, has put the focus where it is. */
let isTabbing = false;

/** @param {KeyboardEvent} event */
function hasOwnUseForSpace({ target }) {
  if (!(target instanceof Element)) return false;
  const takesSpace = target.closest("dialog, select, input:not([type=range])");
  return takesSpace || (isTabbing && target.matches("button"));
}

export function listenToKeys() {
  addEventListener("pointerdown", () => (isTabbing = false));
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") isTabbing = true;
    if (event.key !== " " || event.ctrlKey || event.metaKey || event.altKey || hasOwnUseForSpace(event)) return;
    event.preventDefault();
    if (!event.repeat) togglePause();
  });
}
