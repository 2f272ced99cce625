// The queue, in the order in which it plays.
import { addToPlaylist, askForPlaylistName, clearQueue } from "../../actions.js";
import { follow, onChange } from "../../news.js";
import { player } from "../../playback/player.js";
import { button, element, iconButton, notice, showPressed } from "../../ui/dom.js";
import { titleOf } from "../../ui/format.js";
import { grip } from "../../ui/reorder.js";
import { songRow } from "../../ui/rows.js";
import { musicOfSong, showSongMenu } from "../../ui/song-menu.js";
import { toast } from "../../ui/toast.js";
import { VirtualList } from "../../ui/virtual-list.js";

/** @typedef {import("../../ui/virtual-list.js").Options} Options */

async function save() {
  const name = await askForPlaylistName("Save the queue as a playlist", "Save");
  if (name === null) return;
  await player.saveAs(name);
  toast(`Saved as ${name}`);
}

/** @param {import("../../server/protocol.js").Fields} song */
function showMore(song) {
  const playNext = { label: "Play next", icon: "playNext", act: () => player.moveNext(song.Id) };
  const add = { label: "Add to playlist", icon: "playlist", act: () => addToPlaylist(musicOfSong(song)) };
  const remove = { label: "Remove from queue", icon: "trash", act: () => player.remove(song.Id) };
  showSongMenu(song, { first: song.Id === player.status.song?.Id ? [add] : [playNext, add], last: [remove] });
}

/** @param {AbortSignal} signal */
function header(signal) {
  const shufflesAlbums = () => player.status.isShuffled && player.status.shufflesAlbums;
  const albums = button("Shuffle albums", () => player.setShuffle(!shufflesAlbums(), !shufflesAlbums()), {
    symbol: "album",
  });
  const autoplay = button("Autoplay", () => player.setAutoplay(!player.status.autoplays), { symbol: "endless" });
  const edits = [
    iconButton("Save as a playlist", "playlist", save),
    iconButton("Clear the queue", "trash", clearQueue),
  ];
  const update = () => {
    showPressed(albums, shufflesAlbums());
    showPressed(autoplay, player.status.autoplays);
    for (const control of edits) control.disabled = player.status.length === 0;
  };
  follow(["playback"], update, signal);
  return [
    element("div.heading", {}, element("h2", {}, "Up Next"), ...edits),
    element("div.modes", {}, albums, autoplay),
  ];
}

/** @param {AbortSignal} signal */
export function upNext(signal) {
  /** @type {Options["load"]} */
  const load = async (start, end) => {
    const { total, current, items } = await player.entries(start, end);
    // A row is drawn anew only when its item changes.
    const movable = player.status.canReorder ? "1" : "";
    return { total, opensAt: current, items: items.map((item) => ({ ...item, movable })) };
  };
  /** @type {Options["render"]} */
  const render = (song) =>
    songRow(song, () => player.playEntry(song.Id), {
      showMore: () => showMore(song),
      grip: song.movable && grip(list, titleOf(song), async ({ Id }, _, to) => player.move(Id, to)),
      isEntry: true,
    });
  const empty = notice("queue", "The queue is empty", "Tap a song or an album to play it.");
  /** @type {VirtualList} */
  const list = new VirtualList({ load, render, empty }, signal);
  onChange(["queue"], () => list.refresh(), signal);
  return element("div.panel.queue", {}, ...header(signal), element("div.scroller", {}, list.element));
}
