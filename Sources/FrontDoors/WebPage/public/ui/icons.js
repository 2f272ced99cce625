/** @param {number} x @param {number} y @param {number} r */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const LOOP = "M4 12v-1a4 4 0 0 1 4-4h12m-3-3 3 3-3 3M20 12v1a4 4 0 0 1-4 4H4m3-3-3 3 3 3";

/** @type {Record<string, string>} Outlines on a square of 24. */
const PATHS = {
  album: circle(12, 12, 9) + circle(12, 12, 2.5),
  artist: `${circle(12, 8, 4)}M4.5 20.5c1-4 4-5.5 7.5-5.5s6.5 1.5 7.5 5.5`,
  back: "m15 5-7 7 7 7",
  close: "m6 6 12 12M18 6 6 18",
  down: "m5 9 7 7 7-7",
  edit: "m4 20 1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  folder: "M3 7a2 2 0 0 1 2-2h4l2.5 2.5H19a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  forward: "m9.5 6 6 6-6 6",
  grip: "M5 9h14M5 15h14",
  more: circle(5, 12, 0.8) + circle(12, 12, 0.8) + circle(19, 12, 0.8),
  next: "M5 6v12l10-6zM19 6v12",
  note: `${circle(6.5, 17.5, 2.5)}${circle(16.5, 15.5, 2.5)}M9 17.5V6l10-2v11.5`,
  pause: "M7 5h2.5v14H7zM14.5 5H17v14h-2.5z",
  play: "M8 5v14l11-7z",
  playNext: "M4 4v7l5-3.5zM13 7.5h7M4 15h16M4 20h16",
  playlist: `M3 6h11M3 11h11M3 16h6${circle(15.5, 17.5, 2.5)}M18 17.5V6l3.5 1`,
  plus: "M12 5v14M5 12h14",
  previous: "M19 6v12L9 12zM5 6v12",
  queue: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  refresh: "M19.5 14A7.8 7.8 0 1 1 18 7l2 2.5M20 4.5v5h-5",
  repeat: LOOP,
  repeatOne: `${LOOP}M11.3 10.8l1-.6v3.6`,
  search: `${circle(10.5, 10.5, 6.5)}m11.3 4.8 5 5`,
  shuffle: "M3 7h2c6 0 6 10 12 10h4m-3-3 3 3-3 3M3 17h2c6 0 6-10 12-10h4m-3-3 3 3-3 3",
  speaker: `M8 3h8a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2${circle(12, 14.5, 3)}M12 7.5h.1`,
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  volume: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
};
const FILLED = ["play", "pause", "next", "previous"];

/** @param {string} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  path.setAttribute("d", PATHS[name]);
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.toggle("filled", FILLED.includes(name));
  svg.append(path);
  return svg;
}
