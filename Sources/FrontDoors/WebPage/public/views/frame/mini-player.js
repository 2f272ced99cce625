// The player that stays in view below every screen.
import { follow } from "../../news.js";
import { player } from "../../playback/player.js";
import { go, link } from "../../router.js";
import { cover } from "../../ui/covers.js";
import { caption, element, fill, iconButton } from "../../ui/dom.js";
import { explain } from "../../ui/explain.js";
import { artistOf, joined, titleOf } from "../../ui/format.js";
import { toast } from "../../ui/toast.js";
import { seekBar, transport, volumeBar } from "../player/controls.js";
import { deviceButton } from "../player/devices.js";

export function miniPlayer() {
  const now = element("a.now", { href: link("player") });
  /** @type {string | undefined} */
  let reported;
  follow(["playback"], () => {
    const { song, state, problem } = player.status;
    const [title, detail] = song ? [titleOf(song), joined(artistOf(song), song.Album)] : ["Not playing", ""];
    fill(now, [song?.file, title, detail], () => [cover(song, 128), caption(title, detail)]);
    now.setAttribute("aria-label", `Open the player\n${joined(title, detail)}`);
    document.title = song && state === "play" ? joined(title, artistOf(song)) : "Nightjar";
    if (problem && problem !== reported) toast(explain(problem));
    reported = problem;
  });
  const panels = [
    iconButton("Lyrics", "lyrics", () => go("player", { show: "lyrics" })),
    iconButton("Up Next", "queue", () => go("queue")),
  ];
  const extras = element("div.extras", {}, volumeBar(), ...panels, deviceButton());
  return element("aside.mini", { "aria-label": "Mini-player" }, now, transport(), seekBar(), extras);
}
