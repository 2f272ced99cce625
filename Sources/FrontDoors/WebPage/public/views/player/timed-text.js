// Lyrics and chapters: lines that light up as the song reaches them, and that a tap goes to.
import { follow } from "../../news.js";
import { player } from "../../playback/player.js";
import { records, runAll } from "../../server/protocol.js";
import { element, notice, pressable } from "../../ui/dom.js";
import { clock } from "../../ui/format.js";
import { followPosition } from "./controls.js";

/** @typedef {import("../../server/protocol.js").Fields} Fields */
/**
 * @typedef {object} Kind
 * @property {string} command It names the panel's class too.
 * @property {string} key What each of its records starts with.
 * @property {(line: Fields) => import("../../ui/dom.js").Child[]} draw
 * @property {HTMLElement} empty
 * @property {(count: number) => void} [didCount]
 */

/** How long the panel stays where the user has scrolled it. */
const MILLISECONDS_OF_READING = 4000;
/** A seek to a line's very start may land a hair before it. In seconds. */
const LEEWAY = 0.1;

/** @param {Kind} kind @param {AbortSignal} signal */
function timedText({ command, key, draw, empty, didCount }, signal) {
  const panel = element(`div.panel.${command}`, { tabindex: 0, role: "group", "aria-label": command });
  /** @type {{start: number, row: HTMLElement}[]} */
  let timed = [];
  /** @type {string | undefined} */
  let shownFile;
  /** @type {HTMLElement | undefined} */
  let lit;
  let readAt = -Infinity;

  const light = () => {
    const row = timed.filter(({ start }) => start <= player.elapsed + LEEWAY).pop()?.row;
    if (row === lit || !panel.clientHeight) return;
    lit?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    const top = (row?.offsetTop ?? 0) - panel.clientHeight / 3;
    if (performance.now() - readAt > MILLISECONDS_OF_READING) panel.scrollTo({ top });
    lit = row;
  };
  const load = async () => {
    const file = (shownFile = player.status.song?.file);
    panel.replaceChildren();
    timed = [];
    // A song that cannot be read has none, and its player says why.
    const [reply] = file ? await runAll([[command, file]], { isQuiet: true }).catch(() => [[]]) : [[]];
    if (file !== shownFile) return;
    const lines = records(reply, key).map((line) => {
      const start = Number(line.start);
      const isTimed = start >= 0 && line[key] !== "";
      const row = isTimed
        ? pressable("button", () => player.seek(start), ...draw(line))
        : element("p", {}, ...draw(line));
      return { start, row };
    });
    timed = lines.filter(({ start }) => start >= 0);
    panel.classList.toggle("timed", timed.length > 0);
    panel.replaceChildren(lines.length > 0 ? element("div", {}) : empty);
    for (const { row } of lines) panel.firstElementChild?.append(row);
    didCount?.(lines.length);
    light();
  };
  for (const event of ["wheel", "touchmove"]) {
    panel.addEventListener(event, () => (readAt = performance.now()), { passive: true });
  }
  new ResizeObserver(light).observe(panel);
  follow(["connection"], load, signal);
  follow(["playback"], () => player.status.song?.file !== shownFile && load(), signal);
  followPosition(light, signal);
  return panel;
}

/** @param {AbortSignal} signal */
export function lyrics(signal) {
  const empty = notice("lyrics", "No lyrics", "They come from the song's tags, or from an .lrc file beside it.");
  return timedText({ command: "lyrics", key: "line", draw: ({ line }) => [line], empty }, signal);
}

/** @param {(count: number) => void} didCount @param {AbortSignal} signal */
export function chapters(didCount, signal) {
  /** @type {Kind["draw"]} */
  const draw = ({ chapter, start, Title }) => [
    element("span", {}, Title ?? `Chapter ${Number(chapter) + 1}`),
    element("span.time", {}, clock(Number(start))),
  ];
  const empty = notice("chapters", "No chapters", "This song is in one piece.");
  return timedText({ command: "chapters", key: "chapter", draw, empty, didCount }, signal);
}
