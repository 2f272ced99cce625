// The full player. Its panel stands beside it on a wide screen, and in place of the cover on a phone.
import { addToPlaylist } from "../../actions.js";
import { follow } from "../../news.js";
import { player } from "../../playback/player.js";
import { back, link } from "../../router.js";
import { cover } from "../../ui/covers.js";
import { element, fill, iconButton, pressable, showPressed } from "../../ui/dom.js";
import { artistOf, titleOf } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { marks } from "../../ui/marks.js";
import { goToAlbumOf, musicOfSong, showSongMenu } from "../../ui/song-menu.js";
import { backdropOf } from "./backdrop.js";
import { seekBar, transport, volumeBar } from "./controls.js";
import { showDevices, symbolOf } from "./devices.js";
import { sleepButton } from "./sleep.js";
import { chapters, lyrics } from "./timed-text.js";
import { upNext } from "./up-next.js";

/** @typedef {import("../../server/protocol.js").Fields} Fields */

/** As in the style sheets. */
const WIDE = matchMedia("(min-width: 54em)");

function showMore() {
  const { song } = player.status;
  if (!song) return;
  const add = { label: "Add to playlist", icon: "playlist", act: () => addToPlaylist(musicOfSong(song)) };
  showSongMenu(song, { first: [add] });
}

/** @param {Fields | undefined} song */
function describe(song) {
  if (!song) return [element("h1", {}, "Not playing")];
  const name = song.Artist ?? song.AlbumArtist;
  const artist = name ? element("a", { href: link("artist", { name }) }, artistOf(song)) : artistOf(song);
  const album = song.Album && pressable("button", () => goToAlbumOf(song), song.Album);
  return [element("h1", {}, titleOf(song)), element("p", {}, artist), element("p.of-album", {}, album)];
}

/** @param {string | undefined} first @param {HTMLElement} view @param {AbortSignal} signal */
function panels(first, view, signal) {
  const chapterList = chapters((count) => (switches.chapters.hidden = count === 0), signal);
  /** @type {Record<string, HTMLElement>} */
  const all = { lyrics: lyrics(signal), chapters: chapterList, queue: upNext(signal) };
  /** @type {string | undefined} */
  let chosen;
  const choose = (/** @type {string | undefined} */ name) => {
    chosen = name && name in all ? name : WIDE.matches ? "queue" : undefined;
    view.classList.toggle("with-panel", Boolean(chosen));
    for (const key of Object.keys(all)) {
      all[key].hidden = key !== chosen;
      showPressed(switches[key], key === chosen);
    }
  };
  /** @param {string} name @param {string} label */
  const toggler = (name, label) => iconButton(label, name, () => choose(chosen === name ? undefined : name));
  /** @type {Record<string, HTMLElement>} */
  const switches = {
    lyrics: toggler("lyrics", "Lyrics"),
    chapters: toggler("chapters", "Chapters"),
    queue: toggler("queue", "Up Next"),
  };
  switches.chapters.hidden = true;
  WIDE.addEventListener("change", () => choose(chosen), { signal });
  choose(first);
  return { holder: element("div.panels", {}, ...Object.values(all)), switches: Object.values(switches) };
}

/** @param {import("../../router.js").Visit} visit */
export function nowPlaying({ parameters, signal }) {
  const view = element("section.player", { tabindex: -1, "aria-label": "Now playing" });
  const backdrop = element("div.backdrop");
  const art = element("div.art");
  const about = element("div.song");
  const where = pressable("button.where", showDevices);
  const update = () => {
    const { song, state } = player.status;
    const shown = song && [song.file, titleOf(song), artistOf(song), song.Album];
    fill(backdrop, shown, () => [backdropOf(song)]);
    fill(art, shown, () => [cover(song, 1024)]);
    fill(about, shown, () => describe(song));
    fill(where, player.name, () => [icon(symbolOf(player)), player.name]);
    where.setAttribute("aria-label", `Play on: ${player.name}`);
    view.classList.toggle("resting", state !== "play");
    view.classList.toggle("wordy", Boolean(song && titleOf(song).length > 48));
  };
  follow(["playback"], update, signal);

  const { heart, stars } = marks(() => player.status.song?.file, signal);
  const { holder, switches } = panels(parameters.show, view, signal);
  const top = element(
    "div.top",
    {},
    iconButton("Close the player", "down", back),
    where,
    iconButton("More", "more", showMore),
  );
  const extras = element("div.extras", {}, sleepButton(signal), ...switches);
  const controls = element("div.controls", {}, seekBar(signal), transport(signal), volumeBar(signal), extras);
  view.append(backdrop, top, art, about, element("div.marks", {}, stars, heart), holder, controls);
  addEventListener("keydown", ({ key }) => key === "Escape" && !document.querySelector("dialog[open]") && back(), {
    signal,
  });
  return view;
}
