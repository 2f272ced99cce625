import { addToPlaylist, askForPlaylistName, musicAt } from "../actions.js";
import { replaceQueue } from "../replace-queue.js";
import { orNothing, records, run } from "../server/protocol.js";
import { onChange, state } from "../server/state.js";
import { menu } from "../ui/dialogs.js";
import { button, iconButton, innerHeader, notice, screen } from "../ui/dom.js";
import { titleOf } from "../ui/format.js";
import { grip } from "../ui/reorder.js";
import { songRow, waysFrom } from "../ui/rows.js";
import { toast } from "../ui/toast.js";
import { VirtualList, offsetOfRow } from "../ui/virtual-list.js";

/** @typedef {import("../ui/virtual-list.js").Options} Options */

async function save() {
  const name = await askForPlaylistName("Save the queue as a playlist", "Save");
  if (name === null) return;
  await run("save", name);
  toast(`Saved as ${name}`);
}

/** @param {import("../server/protocol.js").Fields} song */
function showMore(song) {
  const playNext = () => run("movenext", song.Id);
  menu(titleOf(song), [
    ...(song.Id === state.song?.Id ? [] : [{ label: "Play next", icon: "playNext", act: playNext }]),
    { label: "Add to playlist", icon: "playlist", act: () => addToPlaylist(musicAt(titleOf(song), song.file)) },
    ...waysFrom(song),
    { label: "Remove from queue", icon: "trash", act: () => run("deleteid", song.Id) },
  ]);
}

/** @param {import("../router.js").Visit} visit */
export function queue({ signal }) {
  /** @type {Options["load"]} */
  const load = async (start, end) => {
    const items = records(await run("playlistinfo", `${start}:${end}`).catch(orNothing), "file");
    const total = Number(state.status.playlistlength);
    for (const control of controls) control.disabled = total === 0;
    if (!list.total) view.dataset.scrollTo = String(offsetOfRow(Number(state.status.song ?? 0)));
    return { total, items };
  };
  /** @type {Options["render"]} */
  const render = (song) =>
    songRow(song, {
      play: () => run("playid", song.Id),
      showMore: () => showMore(song),
      grip: grip(list, titleOf(song), ({ Id }, _, to) => run("moveid", Id, to)),
    });
  const empty = notice("queue", "The queue is empty", "Tap a song or an album to play it.");
  /** @type {VirtualList} */
  const list = new VirtualList({ load, render, empty }, signal);
  onChange(["playlist"], () => list.refresh(), signal);
  const controls = [
    button("Save", save),
    iconButton("Clear the queue", "trash", () => replaceQueue("Cleared the queue")),
  ];
  const view = screen(innerHeader("Queue", ...controls), list.element);
  view.classList.add("queue");
  return view;
}
