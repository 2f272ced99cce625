/** @param {number} x @param {number} y @param {number} r */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const LOOP = "M4 12v-1a4 4 0 0 1 4-4h12m-3-3 3 3-3 3M20 12v1a4 4 0 0 1-4 4H4m3-3-3 3 3 3";

/** @type {Record<string, string>} Outlines on a square of 24. */
const PATHS = {
  album: circle(12, 12, 9) + circle(12, 12, 2.5),
  artist: `${circle(12, 8, 4)}M4.5 20.5c1-4 4-5.5 7.5-5.5s6.5 1.5 7.5 5.5`,
  back: "m15 5-7 7 7 7",
  chapters: "M6 4h12a1 1 0 0 1 1 1v15l-7-4-7 4V5a1 1 0 0 1 1-1",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  composer: "M4 20c2-9 7-15 16-16 0 8-5 12-12 12M4 20l9-9",
  copy: "M10 8h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-8a2 2 0 0 1-2-2v-8a2 2 0 0 1 2-2M4 15V6a2 2 0 0 1 2-2h9",
  down: "m5 9 7 7 7-7",
  download: `${circle(12, 12, 9)}M12 7.5v8.5m-3.5-3.5L12 16l3.5-3.5`,
  downloaded: `${circle(12, 12, 9)}m5 .3 2.8 2.7 5.2-5.7`,
  edit: "m4 20 1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  endless: "M12 12c-1.7-2.5-3-4-5.2-4a4 4 0 0 0 0 8c4.4 0 6-8 10.4-8a4 4 0 0 1 0 8c-2.2 0-3.5-1.5-5.2-4",
  folder: "M3 7a2 2 0 0 1 2-2h4l2.5 2.5H19a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  forward: "m9.5 6 6 6-6 6",
  genre: `M4 5a1 1 0 0 1 1-1h6.5l8.5 8.5a1.5 1.5 0 0 1 0 2L14.5 20a1.5 1.5 0 0 1-2 0L4 11.5z${circle(8.5, 8.5, 0.7)}`,
  grip: "M5 9h14M5 15h14",
  heart: "M12 20c-4-3-8.5-6.3-8.5-10.7a4.7 4.7 0 0 1 8.5-2.7 4.7 4.7 0 0 1 8.5 2.7C20.5 13.7 16 17 12 20z",
  home: "M4 10.5 12 4l8 6.5V19a1 1 0 0 1-1 1h-4.5v-6h-5v6H5a1 1 0 0 1-1-1z",
  key: `${circle(8, 15.5, 4)}M11 12.5 19.5 4M16 7.5l3 3`,
  library: "M4.5 4v16M9.5 4v16M14 5l5.5 15",
  lyrics: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-4 3.5V17H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3M8 8.7h8M8 12.3h5",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  more: circle(5, 12, 0.8) + circle(12, 12, 0.8) + circle(19, 12, 0.8),
  next: "M3 7v10l8.5-5zM13 7v10l8.5-5z",
  note: `${circle(6.5, 17.5, 2.5)}${circle(16.5, 15.5, 2.5)}M9 17.5V6l10-2v11.5`,
  pause: "M7 5h2.5v14H7zM14.5 5H17v14h-2.5z",
  phone: "M9 3h6a2.5 2.5 0 0 1 2.5 2.5v13A2.5 2.5 0 0 1 15 21H9a2.5 2.5 0 0 1-2.5-2.5v-13A2.5 2.5 0 0 1 9 3M11 17.8h2",
  play: "M8 5v14l11-7z",
  playNext: "M4 4v7l5-3.5zM13 7.5h7M4 15h16M4 20h16",
  playlist: `M3 6h11M3 11h11M3 16h6${circle(15.5, 17.5, 2.5)}M18 17.5V6l3.5 1`,
  plus: "M12 5v14M5 12h14",
  previous: "M21 7v10l-8.5-5zM11 7v10l-8.5-5z",
  queue: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  quiet: "M7 9.5v5h3.5L15 19V5l-4.5 4.5z",
  refresh: "M19.5 14A7.8 7.8 0 1 1 18 7l2 2.5M20 4.5v5h-5",
  repeat: LOOP,
  repeatOne: `${LOOP}M11.3 10.8l1-.6v3.6`,
  search: `${circle(10.5, 10.5, 6.5)}m11.3 4.8 5 5`,
  settings: `M4 7.5h8m5 0h3M4 16.5h3m5 0h8${circle(14.5, 7.5, 2.5)}${circle(9.5, 16.5, 2.5)}`,
  shuffle: "M3 7h2c6 0 6 10 12 10h4m-3-3 3 3-3 3M3 17h2c6 0 6-10 12-10h4m-3-3 3 3-3 3",
  smart: "M10 6c.7 4.5 2.5 6.3 7 7-4.5.7-6.3 2.5-7 7-.7-4.5-2.5-6.3-7-7 4.5-.7 6.3-2.5 7-7zM18.5 3v5M16 5.5h5",
  speaker: `M8 3h8a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H8a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2${circle(12, 14.5, 3)}M12 7.5h.1`,
  star: "m12 3.8 2.5 5.3 5.7.7-4.2 4 1.1 5.7-5.1-2.8-5.1 2.8L8 13.8l-4.2-4 5.7-.7z",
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
