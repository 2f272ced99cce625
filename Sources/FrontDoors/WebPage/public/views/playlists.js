import { askForPlaylistName, musicAt, musicInPlaylist, playAll, showMenu } from "../actions.js";
import { go, goInstead, link } from "../router.js";
import { fields, orNothing, records, run, runAll } from "../server/protocol.js";
import { onChange } from "../server/state.js";
import { confirm } from "../ui/dialogs.js";
import { header, iconButton, notice, screen } from "../ui/dom.js";
import { counted, joined, length, moment, titleOf } from "../ui/format.js";
import { grip } from "../ui/reorder.js";
import { caption, cover, emblem, linkRow, songRow, waysFrom } from "../ui/rows.js";
import { VirtualList, pageOf } from "../ui/virtual-list.js";
import { hero } from "./collections.js";
import { sorter } from "./library.js";

/** @typedef {import("../router.js").Visit} Visit */
/** @typedef {import("../ui/virtual-list.js").Options} Options */

/**
 * @param {string} name
 * @param {(newName: string | null) => void} [didChange]
 * @returns {import("../ui/dialogs.js").Choice[]}
 */
function upkeep(name, didChange) {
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
    { label: "Rename", icon: "edit", act: rename },
    { label: "Delete", icon: "trash", act: remove },
  ];
}

/**
 * A playlist's entries have no ids, so this checks that another client has not shifted them.
 * @param {string} name
 * @param {number} position
 * @param {string} file
 * @param {import("../server/protocol.js").Command} command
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

/** @param {Visit} visit */
export function playlists(visit) {
  const { order, control } = sorter("playlists", visit, { name: "Name", changed: "Last changed" });
  /** @type {Options["load"]} */
  const load = async (start, end) => {
    const all = records(await run("listplaylists"), "playlist");
    all.sort((a, b) => a.playlist.localeCompare(b.playlist, undefined, { numeric: true }));
    if (order === "changed") all.sort((a, b) => b["Last-Modified"].localeCompare(a["Last-Modified"]));
    return pageOf(all, start, end);
  };
  /** @type {Options["render"]} */
  const render = ({ playlist: name, "Last-Modified": changed }) =>
    linkRow(
      link("playlist", { name }),
      emblem("playlist", name),
      caption(name, moment(changed)),
      musicInPlaylist(name),
      upkeep(name),
    );
  const empty = notice("playlist", "No playlists yet", "Make one with +, or save the queue.");
  const list = new VirtualList({ load, render, empty }, visit.signal);
  onChange(["stored_playlist"], () => list.refresh(), visit.signal);
  return screen(header("Playlists", iconButton("New playlist", "plus", create), control), list.element);
}

/** @param {Visit} visit */
export function playlist({ parameters: { name = "" }, signal }) {
  const music = musicInPlaylist(name);
  const more = upkeep(name, (newName) =>
    newName === null ? goInstead("playlists") : goInstead("playlist", { name: newName }),
  );
  const { parts, picture, facts } = hero(music, { more });
  /** @type {Options["load"]} */
  const load = async (start, end) => {
    const exists = records(await run("listplaylists"), "playlist").some((known) => known.playlist === name);
    const [totals, entries] = exists
      ? await runAll([
          ["playlistlength", name],
          ["listplaylistinfo", name, `${start}:${end}`],
        ])
      : [[], []];
    const { songs = "0", playtime = "0" } = fields(totals);
    const items = records(entries, "file");
    facts.textContent = exists ? joined(counted(songs, "song"), length(playtime)) : "This playlist no longer exists";
    if (start === 0 || !picture.firstChild) picture.replaceChildren(cover(items[0], 1024, "playlist"));
    return { total: Number(songs), items };
  };
  /** @type {Options["render"]} */
  const render = (song, index) => {
    const showMore = () => {
      const position = index();
      const act = () => edit(name, position, song.file, ["playlistdelete", name, position]);
      showMenu(musicAt(titleOf(song), song.file), [
        ...waysFrom(song),
        { label: "Remove from playlist", icon: "trash", act },
      ]);
    };
    return songRow(song, {
      play: () => playAll(music, { file: song.file, index: index() }),
      showMore,
      grip: grip(list, titleOf(song), ({ file }, from, to) => edit(name, from, file, ["playlistmove", name, from, to])),
    });
  };
  const empty = notice("note", "Nothing here yet", "Choose “Add to playlist” on a song or an album.");
  /** @type {VirtualList} */
  const list = new VirtualList({ load, render, empty }, signal);
  onChange(["stored_playlist", "database"], () => list.refresh(), signal);
  return screen(...parts, list.element);
}
