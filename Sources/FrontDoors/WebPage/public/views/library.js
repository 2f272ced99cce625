// The lists of all artists, albums and songs.
import { musicAt, shuffleAll } from "../actions.js";
import { goInstead, link } from "../router.js";
import { fields, records, run } from "../server/protocol.js";
import { onChange } from "../server/state.js";
import { element, header, iconButton, notice, screen } from "../ui/dom.js";
import { albumTile, artistRow, songRow } from "../ui/rows.js";
import { VirtualList } from "../ui/virtual-list.js";

/** @typedef {import("../router.js").Visit} Visit */
/** @typedef {import("../ui/virtual-list.js").Options} Options */

/**
 * A list that follows the library.
 * @param {import("../server/protocol.js").Command} command Without its window.
 * @param {Omit<Options, "load">} options
 * @param {AbortSignal} signal
 */
export function libraryList(command, options, signal) {
  /** @type {Options["load"]} */
  const load = async (start, end) => {
    const reply = await run(...command, "window", `${start}:${end}`);
    return { total: Number(fields(reply).total), items: records(reply, "file") };
  };
  const list = new VirtualList({ ...options, load }, signal);
  onChange(["database"], () => list.refresh(), signal);
  return list.element;
}

/**
 * A menu of orders, whose choice the browser remembers.
 * @param {string} name The screen's.
 * @param {Visit} visit
 * @param {Record<string, string>} orders Labels by their keys.
 */
export function sorter(name, { parameters }, orders) {
  const wanted = parameters.sort ?? localStorage.getItem(`sort.${name}`);
  const order = Object.keys(orders).find((key) => key === wanted) ?? Object.keys(orders)[0];
  const options = Object.entries(orders).map(([value, label]) =>
    element("option", { value, selected: value === order }, label),
  );
  const control = /** @type {HTMLSelectElement} */ (element("select.pill", { "aria-label": "Sort by" }, ...options));
  control.addEventListener("change", () => {
    localStorage.setItem(`sort.${name}`, control.value);
    goInstead(name, { sort: control.value });
  });
  return { order, control };
}

/**
 * @param {Visit} visit
 * @param {string} title
 * @param {string} nameTag
 * @param {Omit<Options, "load">} options
 * @param {HTMLElement} [extra]
 */
function shelf(visit, title, nameTag, options, extra) {
  const name = title.toLowerCase();
  const orders = { [nameTag]: "Name", "-Date": "Newest", Date: "Oldest", "-Added": "Last added" };
  const { order, control } = sorter(name, visit, orders);
  const advice =
    name === "artists" ? "Songs without these tags are under Songs." : "Add a folder, and its music shows up here.";
  const empty = notice(
    "note",
    `No ${name} yet`,
    advice,
    element("a.pill.primary", { href: link("sources") }, "Go to sources"),
  );
  const list = libraryList([`list${name}`, "sort", order], { ...options, empty }, visit.signal);
  return screen(header(title, extra, control), list);
}

/** @param {Visit} visit */
export const artists = (visit) => shelf(visit, "Artists", "AlbumArtist", { render: artistRow });

/** @param {Visit} visit */
export const albums = (visit) => shelf(visit, "Albums", "Album", { render: (album) => albumTile(album), isGrid: true });

/** @param {Visit} visit */
export function songs(visit) {
  const shuffle = iconButton("Shuffle all", "shuffle", () => shuffleAll(musicAt("all songs", "")));
  return shelf(visit, "Songs", "Title", { render: (song) => songRow(song) }, shuffle);
}
