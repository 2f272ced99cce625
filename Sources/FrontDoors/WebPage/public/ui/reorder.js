import { iconButton } from "./dom.js";

/** @typedef {import("./virtual-list.js").VirtualList} VirtualList */
/** @typedef {(item: import("../server/protocol.js").Fields, from: number, to: number) => Promise<unknown>} Move */

const SCROLL_ZONE = 110;
/** Moves reach the server in the order in which they were made. */
let lastMove = Promise.resolve();

/**
 * A grip that moves its row by touch, by mouse, or with the arrow keys.
 * @param {VirtualList} list
 * @param {string} name
 * @param {Move} move
 */
export function grip(list, name, move) {
  const handle = iconButton(`Reorder ${name}: drag, or use the arrow keys`, "grip", () => {});
  handle.classList.add("grip");

  /**
   * Begins a move, and returns the function that completes it.
   * @param {HTMLElement} row
   */
  const lift = (row) => {
    const from = list.indexOf(row);
    const release = list.hold();
    const item = list.itemAt(from);
    return () => {
      const to = list.indexOf(row);
      const send = async () => void (item && to !== from && (await move(item, from, to)));
      lastMove = lastMove.then(send, send).finally(release);
    };
  };

  handle.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const row = handle.parentElement;
    if (!step || !row) return;
    event.preventDefault();
    const drop = lift(row);
    list.shift(list.indexOf(row), list.indexOf(row) + step);
    row.scrollIntoView({ block: "nearest" });
    drop();
  });

  handle.addEventListener("pointerdown", (start) => {
    const row = handle.parentElement;
    const { scroller } = list;
    if (!row || !scroller || start.button !== 0) return;
    const drop = lift(row);
    const dragging = new AbortController();
    const grabbedAt = start.clientY - row.getBoundingClientRect().top;
    let y = start.clientY;
    const place = () => {
      row.style.transform = "";
      list.shift(list.indexOf(row), list.indexAt(y));
      row.style.transform = `translateY(${y - grabbedAt - row.getBoundingClientRect().top}px)`;
    };
    const scroll = () => {
      if (dragging.signal.aborted) return;
      const { top, bottom } = scroller.getBoundingClientRect();
      const isPastEnd = list.indexAt(y) >= list.total - 1;
      if (y < start.clientY - 8) scroller.scrollTop += Math.min(0, y - top - SCROLL_ZONE) / 5;
      if (y > start.clientY + 8 && !isPastEnd) scroller.scrollTop += Math.max(0, y - bottom + SCROLL_ZONE / 2) / 3;
      place();
      requestAnimationFrame(scroll);
    };
    const finish = (/** @type {PointerEvent} */ event) => {
      dragging.abort();
      if (event.type === "pointerup") y = event.clientY;
      place();
      row.style.transform = "";
      row.classList.remove("lifted");
      list.element.classList.remove("reordering");
      drop();
    };
    row.classList.add("lifted");
    list.element.classList.add("reordering");
    handle.setPointerCapture(start.pointerId);
    const { signal } = dragging;
    addEventListener("pointermove", (event) => (y = event.clientY), { signal });
    addEventListener("pointerup", finish, { signal });
    addEventListener("pointercancel", finish, { signal });
    scroll();
  });
  return handle;
}
