// The A to Z index at the edge of a long list.
import { element, fill, pressable, rem } from "./dom.js";

/** @typedef {{letter: string, position: number}} Place */

const SHORTEST_LIST = 30;
/** In rem: a letter's height, and what the bars take of the window. */
const LETTER_HEIGHT = 0.95;
const BARS_HEIGHT = 13;
/** A script without an alphabet has thousands of initials. Each one shown stands for this share of the list. */
const SHARE_OF_A_SIGN = 1 / 25;

/** @param {string} letter */
const isOfAlphabet = (letter) => letter === "#" || letter !== letter.toLowerCase();

/**
 * Those that fit. The letters with the fewest items go first.
 * @param {Place[]} places
 * @param {number} total
 */
function thinned(places, total) {
  /** @type {Place[]} */
  const kept = [];
  for (const place of places) {
    const last = kept[kept.length - 1];
    const isNearLastSign =
      last && !isOfAlphabet(last.letter) && place.position - last.position < total * SHARE_OF_A_SIGN;
    const isRepeated = kept.some(({ letter }) => letter === place.letter);
    if (!isRepeated && (isOfAlphabet(place.letter) || !isNearLastSign)) kept.push(place);
  }
  const room = Math.max(5, Math.floor((innerHeight / rem() - BARS_HEIGHT) / LETTER_HEIGHT));
  return kept
    .map((place, index) => ({ ...place, count: (kept[index + 1]?.position ?? total) - place.position }))
    .sort((a, b) => b.count - a.count)
    .slice(0, room)
    .sort((a, b) => a.position - b.position);
}

/**
 * For a list that is all at hand, and sorted.
 * @param {string[]} names
 * @returns {Place[]}
 */
export const placesOf = (names) =>
  names
    .map((name, position) => ({ letter: /^\p{L}/u.exec(name.normalize("NFD").toUpperCase())?.[0] ?? "#", position }))
    .filter((place, index, all) => place.letter !== all[index - 1]?.letter);

/** @param {import("./virtual-list.js").VirtualList} list */
export function letterIndex(list) {
  const index = element("div.letters", { role: "group", "aria-label": "Index", hidden: true });
  // A finger slides along it.
  const follow = (/** @type {PointerEvent} */ { buttons, clientY }) => {
    const under = [...index.children].find((letter) => letter.getBoundingClientRect().bottom > clientY);
    if (buttons && under instanceof HTMLElement) under.click();
  };
  index.addEventListener("pointerdown", follow);
  index.addEventListener("pointermove", follow);
  let known = { places: /** @type {Place[]} */ ([]), total: 0 };
  const draw = () => {
    const shown = thinned(known.places, known.total);
    index.hidden = known.total < SHORTEST_LIST || shown.length < 2;
    index.parentElement?.classList.toggle("indexed", !index.hidden);
    fill(index, shown, () =>
      shown.map(({ letter, position }) => pressable("button", () => list.scrollTo(position), letter)),
    );
  };
  // A phone that is turned changes the list's width.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(list.element);
  /** @param {Place[]} places @param {number} total */
  const show = (places, total) => {
    known = { places, total };
    draw();
  };
  return { element: index, show };
}
