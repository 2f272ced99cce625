// The library as it lies on disk.
import { play, queueChoices } from "../../actions.js";
import { musicInFolder, musicOf } from "../../music.js";
import { follow } from "../../news.js";
import { link } from "../../router.js";
import { orNothing, records, run } from "../../server/protocol.js";
import { emblem } from "../../ui/covers.js";
import { menu } from "../../ui/dialogs.js";
import { caption, iconButton, notice } from "../../ui/dom.js";
import { lastPart } from "../../ui/format.js";
import { playButtons } from "../../ui/hero.js";
import { letterIndex, placesOf } from "../../ui/letter-index.js";
import { linkRow, songRow } from "../../ui/rows.js";
import { screen } from "../../ui/screen.js";
import { VirtualList, pageOf } from "../../ui/virtual-list.js";

/** @typedef {import("../../server/protocol.js").Fields} Fields */

/** @param {import("../../router.js").Visit} visit */
export function folders({ parameters: { path = "" }, signal }) {
  const title = lastPart(path) || "Folders";
  const music = musicInFolder(lastPart(path) || "all songs", path);
  /** @type {Fields[]} */
  let subfolders = [];
  /** @type {Fields[]} */
  let songs = [];
  /** @type {Promise<Fields[]>} */
  let entries;

  /** @type {import("../../ui/virtual-list.js").Options["render"]} */
  const render = (entry, index) => {
    const { directory, file } = entry;
    if (!directory)
      return songRow(entry, () => play(musicOf(title, songs), { file, index: index() - subfolders.length }));
    const name = lastPart(directory);
    return linkRow(
      link("folder", { path: directory }),
      emblem("folder", name),
      caption(name),
      musicInFolder(name, directory),
    );
  };
  const empty = notice("folder", "Nothing here", "This folder has no music in the library.");
  const list = new VirtualList(
    { load: async (start, end) => pageOf(await entries, start, end), render, empty },
    signal,
  );
  const index = letterIndex(list);
  const fetchEntries = async () => {
    const all = records(await run("lsinfo", path).catch(orNothing), "directory", "file", "playlist");
    subfolders = all.filter(({ directory }) => directory);
    songs = all.filter(({ file }) => file);
    index.show(placesOf(subfolders.map(({ directory }) => lastPart(directory))), subfolders.length);
    return [...subfolders, ...songs];
  };
  const update = () => {
    entries = fetchEntries();
    list.refresh();
    return entries;
  };
  follow(["database"], update, signal);

  const more = path && iconButton(`More for ${title}`, "more", () => menu(title, queueChoices(music)));
  const buttons = path && playButtons((start) => play(music, start));
  return screen({ title, level: path ? "inner" : "shelf", controls: [more] }, buttons, list.element, index.element);
}
