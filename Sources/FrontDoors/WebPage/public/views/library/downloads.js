// What this device has downloaded. These screens need no server.
import { fallBackToDevice, play, queueChoices } from "../../actions.js";
import { musicOf } from "../../music.js";
import { follow } from "../../news.js";
import { discard, downloads, progressOf } from "../../offline/downloads.js";
import { downloadObstacle } from "../../offline/install.js";
import { back, link } from "../../router.js";
import { cover } from "../../ui/covers.js";
import { menu } from "../../ui/dialogs.js";
import { element, fill, iconButton, notice } from "../../ui/dom.js";
import { counted, joined, length } from "../../ui/format.js";
import { describeProgress, hero } from "../../ui/hero.js";
import { songRow, tile } from "../../ui/rows.js";
import { screen } from "../../ui/screen.js";
import { VirtualList, pageOf } from "../../ui/virtual-list.js";
import { trackList } from "./album.js";

/** @typedef {import("../../router.js").Visit} Visit */

/** A longer album is drawn as a playlist is. */
const MOST_TRACKS = 500;

/** @param {string} id */
export function downloadTile(id) {
  const known = downloads.get(id);
  if (!known) return element("div.tile");
  const detail = progressOf(known).isComplete ? known.artist || "Playlist" : describeProgress(known);
  return tile(link("download", { id }), cover(known.songs[0], 384, known.kind), known.name, detail);
}

/** @param {Visit} visit */
export function downloadList({ signal }) {
  const empty = element("div");
  /** @type {import("../../ui/virtual-list.js").Options["load"]} */
  const load = async (start, end) => {
    const all = [...downloads.values()].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    return pageOf(
      all.map((known) => ({ id: known.id, progress: describeProgress(known) })),
      start,
      end,
    );
  };
  const list = new VirtualList({ load, render: ({ id }) => downloadTile(id), isGrid: true, empty }, signal);
  const update = () => {
    const advice = "Open an album or a playlist and tap the arrow. It then plays here even when the server is away.";
    const title = downloadObstacle ? "Downloads are not possible here" : "Nothing on this device yet";
    fill(empty, title, () => [notice("download", title, downloadObstacle ?? advice)]);
    list.refresh();
  };
  follow(["downloads"], update, signal);
  return screen({ title: "Downloads", level: "shelf" }, list.element);
}

/** @param {Visit} visit */
export function download({ parameters: { id = "" }, signal }) {
  const holder = element("div");
  const songs = () => downloads.get(id)?.songs ?? [];
  const { name = "Download", artist = "", kind = "album" } = downloads.get(id) ?? {};
  /** @param {import("../../music.js").Start} how */
  const start = (how) => {
    fallBackToDevice();
    return play(musicOf(name, songs()), how);
  };
  const { heading, picture, byline, facts } = hero(musicOf(name, []), start);
  byline.textContent = artist;
  const draw = () => {
    if (songs().length === 0) return notice("download", "Not on this device", "This download has been removed.");
    if (kind === "album" && songs().length <= MOST_TRACKS) return trackList(songs(), artist, start);
    /** @type {import("../../ui/virtual-list.js").Options["render"]} */
    const render = (song, index) => songRow(song, () => start({ file: song.file, index: index() }));
    return new VirtualList({ load: async (first, end) => pageOf(songs(), first, end), render }, signal).element;
  };
  const update = () => {
    const known = downloads.get(id);
    const playtime = songs().reduce((sum, { duration }) => sum + Number(duration ?? 0), 0);
    heading.hidden = !known;
    facts.textContent = known ? joined(counted(songs().length, "song"), length(playtime), describeProgress(known)) : "";
    fill(picture, songs()[0]?.file, () => [cover(songs()[0], 1024, kind)]);
    fill(holder, songs(), () => [draw()]);
  };
  follow(["downloads"], update, signal);
  const remove = { label: "Remove from this device", icon: "trash", act: () => discard(id).then(back) };
  const more = iconButton(`More for ${name}`, "more", () =>
    menu(name, [...queueChoices(musicOf(name, songs())), remove]),
  );
  return screen({ title: name, heading, controls: [more] }, holder);
}
