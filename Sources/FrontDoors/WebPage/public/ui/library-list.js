// Long lists that follow the library.
import { onChange } from "../news.js";
import { fields, records, run, unlessUnreachable } from "../server/protocol.js";
import { letterIndex } from "./letter-index.js";
import { VirtualList } from "./virtual-list.js";

/** @typedef {import("../server/protocol.js").Command} Command */
/**
 * @typedef {object} Source
 * @property {() => Command} command It replies with a `total` and records, and is given without its window.
 * @property {boolean} [hasIndex] Only for one of the `list…` commands.
 * @property {string[]} [topics] What it follows besides the library.
 * @property {(total: number) => void} [didCount]
 */

/**
 * @param {Source & Omit<import("./virtual-list.js").Options, "load">} options
 * @param {AbortSignal} signal
 */
export function libraryList({ command, hasIndex, topics = [], didCount, ...look }, signal) {
  let isIndexStale = Boolean(hasIndex);
  const loadIndex = async (/** @type {number} */ total) => {
    isIndexStale = false;
    const [name, ...rest] = command();
    const reply = await run("listletters", String(name).slice("list".length), ...rest);
    if (String(command()) !== String([name, ...rest])) return;
    const places = records(reply, "letter").map(({ letter, position }) => ({ letter, position: Number(position) }));
    index.show(places, total);
  };
  /** @type {import("./virtual-list.js").Options["load"]} */
  const load = async (start, end) => {
    const reply = await run(...command(), "window", `${start}:${end}`);
    const total = Number(fields(reply.slice(0, 1)).total);
    didCount?.(total);
    // After the rows, which matter more.
    if (isIndexStale) loadIndex(total).catch(unlessUnreachable);
    return { total, items: records(reply, "file") };
  };
  const list = new VirtualList({ ...look, load }, signal);
  const index = letterIndex(list);
  const refresh = () => {
    isIndexStale = Boolean(hasIndex);
    list.refresh();
  };
  onChange(["database", ...topics], refresh, signal);
  return { parts: [list.element, index.element], refresh };
}
