import { askForPlaylistName, play, queueChoices } from "../../actions.js";
import { EVERYTHING, musicInPlaylist } from "../../music.js";
import { onChange } from "../../news.js";
import { go, goInstead, link } from "../../router.js";
import { fields, orNothing, records, run, runAll, runEach } from "../../server/protocol.js";
import { cover, emblem } from "../../ui/covers.js";
import { confirm, menu } from "../../ui/dialogs.js";
import { caption, fill, iconButton, notice } from "../../ui/dom.js";
import { counted, joined, length, moment, titleOf } from "../../ui/format.js";
import { downloadControls, hero } from "../../ui/hero.js";
import { letterIndex, placesOf } from "../../ui/letter-index.js";
import { grip } from "../../ui/reorder.js";
import { linkRow, songRow } from "../../ui/rows.js";
import { screen } from "../../ui/screen.js";
import { showSongMenu } from "../../ui/song-menu.js";
import { VirtualList, pageOf } from "../../ui/virtual-list.js";
import { sorter } from "./shelves.js";

/** @typedef {import("../../router.js").Visit} Visit */
/** @typedef {import("../../ui/virtual-list.js").Options} Options */

/**
 * @param {string} name
 * @param {boolean} isSmart
 * @param {(newName: string | null) => void} [didChange]
 * @returns {import("../../ui/dialogs.js").Choice[]}
 */
function upkeep(name, isSmart, didChange) {
  const rename = async () => {
    const newName = await askForPlaylistName("Rename playlist", "Rename", name);
    if (newName === null) return;
    await run("rename", name, newName);
    didChange?.(newName);
  };
  const remove = async () => {
    if (!(await confirm(`Delete ${name}?`, "Its songs stay in the library.", "Delete"))) return;
    await run("rm", name);
    didChange?.(null);
  };
  return [
    ...(isSmart ? [{ label: "Edit rules", icon: "smart", act: () => go("smart", { name }) }] : []),
    { label: "Rename", icon: "edit", act: rename },
    { label: "Delete", icon: "trash", act: remove },
  ];
}

/**
 * A playlist's entries have no ids, so this checks that another client has not shifted them.
 * @param {string} name
 * @param {number} position
 * @param {string} file
 * @param {import("../../server/protocol.js").Command} command
 */
async function edit(name, position, file, command) {
  const there = fields(await run("listplaylist", name, `${position}:${position + 1}`).catch(orNothing)).file;
  if (there !== file) throw new Error("The playlist has changed meanwhile. Try again.");
  await run(...command);
}

async function create() {
  const name = await askForPlaylistName("New playlist", "Create");
  if (name === null) return;
  // The protocol has no command that makes an empty playlist.
  await runAll([
    ["save", name],
    ["playlistclear", name],
  ]);
  go("playlist", { name });
}

const chooseKind = () =>
  menu("New", [
    { label: "Playlist", icon: "playlist", act: create },
    { label: "Smart playlist", icon: "smart", act: () => go("smart") },
  ]);

/** @param {Visit} visit */
export function playlists(visit) {
  const sorting = sorter("playlists", visit, { name: "Name", changed: "Last changed" }, () => list.refresh());
  /** @type {Options["load"]} */
  const load = async (start, end) => {
    const [all, smart] = (await runAll([["listplaylists"], ["smartinfo"]])).map((reply) => records(reply, "playlist"));
    for (const known of all) if (smart.some(({ playlist }) => playlist === known.playlist)) known.isSmart = "1";
    all.sort((a, b) => a.playlist.localeCompare(b.playlist, undefined, { numeric: true }));
    if (sorting.order === "changed") all.sort((a, b) => b["Last-Modified"].localeCompare(a["Last-Modified"]));
    index.show(sorting.order === "name" ? placesOf(all.map(({ playlist }) => playlist)) : [], all.length);
    return pageOf(all, start, end);
  };
  /** @type {Options["render"]} */
  const render = ({ playlist: name, "Last-Modified": changed, isSmart }) =>
    linkRow(
      link("playlist", { name }),
      emblem(isSmart ? "smart" : "playlist", name),
      caption(name, isSmart ? "Smart playlist" : moment(changed)),
      musicInPlaylist(name),
      upkeep(name, Boolean(isSmart)),
    );
  const empty = notice("playlist", "No playlists yet", "Make one with +, or save the queue.");
  const list = new VirtualList({ load, render, empty }, visit.signal);
  const index = letterIndex(list);
  onChange(["stored_playlist"], () => list.refresh(), visit.signal);
  const controls = [sorting.control, iconButton("New playlist", "plus", chooseKind)];
  return screen({ title: "Playlists", level: "shelf", controls }, list.element, index.element);
}

/** @param {Visit} visit */
export function playlist({ parameters: { name = "" }, signal }) {
  const music = musicInPlaylist(name);
  const { heading, picture, facts } = hero(music);
  let isSmart = false;
  /** @type {Options["load"]} */
  const load = async (start, end) => {
    const [totals, entries, smart] = await runEach([
      ["playlistlength", name],
      ["listplaylistinfo", name, `${start}:${end}`],
      ["smartinfo"],
    ]);
    const { songs = "0", playtime = "0" } = fields(totals ?? []);
    const items = records(entries ?? [], "file");
    isSmart = records(smart ?? [], "playlist").some((known) => known.playlist === name);
    const summary = joined(isSmart && "Smart playlist", counted(songs, "song"), length(playtime));
    facts.textContent = totals ? summary : "This playlist no longer exists";
    if (start === 0) fill(picture, items[0]?.file, () => [cover(items[0], 1024, "playlist")]);
    const advice = isSmart ? "No song fits its rules just now." : "Choose “Add to playlist” on a song or an album.";
    empty.querySelector("p")?.replaceChildren(advice);
    return { total: Number(songs), items };
  };
  /** @type {Options["render"]} */
  const render = (song, index) => {
    const start = () => play(music, { file: song.file, index: index() });
    if (isSmart) return songRow(song, start);
    const showMore = () => {
      const position = index();
      const act = () => edit(name, position, song.file, ["playlistdelete", name, position]);
      showSongMenu(song, { last: [{ label: "Remove from playlist", icon: "trash", act }] });
    };
    /** @type {import("../../ui/reorder.js").Move} */
    const move = ({ file }, from, to) => edit(name, from, file, ["playlistmove", name, from, to]);
    return songRow(song, start, { showMore, grip: grip(list, titleOf(song), move) });
  };
  const empty = notice("note", "Nothing here yet", "");
  /** @type {VirtualList} */
  const list = new VirtualList({ load, render, empty }, signal);
  onChange(["stored_playlist", "database"], () => list.refresh(), signal);

  const id = link("playlist", { name });
  /** @returns {Promise<import("../../offline/downloads.js").Download>} */
  const describe = async () => ({ id, kind: "playlist", name, artist: "", songs: await music.songs(0, EVERYTHING) });
  const download = downloadControls(() => id, describe, signal);
  facts.after(download.line);
  /** @param {string | null} newName */
  const didChange = (newName) => (newName === null ? goInstead("playlists") : goInstead("playlist", { name: newName }));
  const showMore = () => menu(name, [...queueChoices(music), ...upkeep(name, isSmart, didChange)]);
  const controls = [download.control, iconButton(`More for ${name}`, "more", showMore)];
  return screen({ title: name, heading, controls }, list.element);
}
