import { addToPlaylist, musicAt } from "../actions.js";
import { back, go, link } from "../router.js";
import { follow, onChange, state } from "../server/state.js";
import { seekBar, showOutputs, transport, volumeBar } from "../ui/controls.js";
import { menu } from "../ui/dialogs.js";
import { element, iconButton } from "../ui/dom.js";
import { artistOf, joined, titleOf } from "../ui/format.js";
import { caption, cover, waysFrom } from "../ui/rows.js";
import { toast } from "../ui/toast.js";
import { queue } from "./queue.js";

/**
 * Keeps the playing song's cover and caption in the holder.
 * @param {HTMLElement} holder
 * @param {number} size
 * @param {AbortSignal} [signal]
 */
function showingSong(holder, size, signal) {
  let shown = "";
  follow(
    ["player", "playlist"],
    () => {
      const { song } = state;
      const [title, detail] = song ? [titleOf(song), joined(artistOf(song), song.Album)] : ["Not playing", ""];
      const content = joined(song?.file, title, detail);
      if (content !== shown) holder.replaceChildren(cover(song, size), caption(title, detail));
      shown = content;
    },
    signal,
  );
  return holder;
}

function showMore() {
  const { song } = state;
  if (!song) return;
  const add = {
    label: "Add to playlist",
    icon: "playlist",
    act: () => addToPlaylist(musicAt(titleOf(song), song.file)),
  };
  menu(titleOf(song), [add, ...waysFrom(song)]);
}

function queueButton() {
  const control = iconButton("Queue", "queue", () => go("queue"));
  control.classList.add("to-queue");
  return control;
}

export function miniPlayer() {
  /** @type {string | undefined} */
  let reported;
  onChange(["player"], () => {
    const { song, status } = state;
    document.title = song && status.state === "play" ? joined(titleOf(song), artistOf(song)) : "Nightjar";
    if (status.error && status.error !== reported) toast(status.error);
    reported = status.error;
  });
  return element(
    "aside.mini",
    { "aria-label": "Mini-player" },
    showingSong(element("a.now", { href: link("player"), title: "Open the player" }), 128),
    transport(),
    seekBar(),
    element("div.extras", {}, volumeBar(), iconButton("Outputs", "speaker", showOutputs), queueButton()),
  );
}

/**
 * On a wide screen, the queue stands beside it.
 * @param {import("../router.js").Visit} visit
 */
export function player(visit) {
  const { signal } = visit;
  const top = element(
    "header",
    {},
    iconButton("Close the player", "down", back),
    element("h1", {}, "Now playing"),
    iconButton("More", "more", showMore),
  );
  const extras = element(
    "div.extras",
    {},
    iconButton("Outputs", "speaker", showOutputs),
    volumeBar(signal),
    queueButton(),
  );
  const stage = element(
    "div.stage",
    {},
    top,
    showingSong(element("div.now"), 1024, signal),
    seekBar(signal),
    transport(signal),
    extras,
  );
  return element("section.player", { tabindex: -1 }, stage, queue(visit));
}
