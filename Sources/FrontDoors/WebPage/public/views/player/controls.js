// The buttons and sliders of the mini-player and the full one. Each follows the player by itself.
import { follow } from "../../news.js";
import { goBack, player, togglePause } from "../../playback/player.js";
import { element, iconButton, relabel, showPressed } from "../../ui/dom.js";
import { slider, volumeSlider } from "../../ui/fields.js";
import { clock } from "../../ui/format.js";

/** @type {Record<string, import("../../playback/player.js").Repeat>} */
const NEXT_REPEAT = { off: "all", all: "one", one: "off" };
const MILLISECONDS_PER_TICK = 200;

/**
 * Calls the listener now, on each change, and several times a second while the music plays.
 * @param {() => void} listener
 * @param {AbortSignal} [signal]
 */
export function followPosition(listener, signal) {
  let timer = 0;
  const tick = () => {
    clearTimeout(timer);
    if (signal?.aborted) return;
    listener();
    if (player.status.state === "play" && !document.hidden) timer = setTimeout(tick, MILLISECONDS_PER_TICK);
  };
  document.addEventListener("visibilitychange", tick, { signal });
  follow(["playback"], tick, signal);
}

/** @param {AbortSignal} [signal] */
export function transport(signal) {
  const toggleShuffle = () => player.setShuffle(!player.status.isShuffled, player.status.shufflesAlbums);
  const shuffle = iconButton("Shuffle", "shuffle", toggleShuffle);
  const previous = iconButton("Previous", "previous", goBack);
  const play = iconButton("Play", "play", togglePause);
  const next = iconButton("Next", "next", () => player.next());
  const repeat = iconButton("Repeat: off", "repeat", () => player.setRepeat(NEXT_REPEAT[player.status.repeat]));
  play.classList.add("play");
  previous.classList.add("previous");
  for (const control of [shuffle, repeat]) control.classList.add("mode");
  const update = () => {
    const { state, isShuffled, length, repeat: repeats } = player.status;
    relabel(play, state === "play" ? "Pause" : "Play", state === "play" ? "pause" : "play");
    relabel(repeat, `Repeat: ${repeats}`, repeats === "one" ? "repeatOne" : "repeat");
    showPressed(repeat, repeats !== "off");
    showPressed(shuffle, isShuffled);
    play.disabled = length === 0;
    previous.disabled = next.disabled = state === "stop";
  };
  follow(["playback"], update, signal);
  return element("div.transport", {}, shuffle, previous, play, next, repeat);
}

/** @param {AbortSignal} [signal] */
export function seekBar(signal) {
  const { control, show } = slider("Position");
  const done = element("span");
  const rest = element("span");
  const label = () => {
    const { duration, state } = player.status;
    const position = duration ? Number(control.value) : player.elapsed;
    done.textContent = clock(position);
    rest.textContent = duration ? `−${clock(Math.max(0, duration - position))}` : state === "play" ? "Live" : "0:00";
    control.setAttribute("aria-valuetext", done.textContent);
  };
  let shown = "";
  followPosition(() => {
    const { duration, state } = player.status;
    const second = Math.floor(player.elapsed);
    if (shown === `${state} ${duration} ${second}`) return;
    shown = `${state} ${duration} ${second}`;
    control.max = String(Math.floor(duration));
    control.disabled = !duration;
    show(second);
    label();
  }, signal);
  control.addEventListener("input", label);
  control.addEventListener("change", () => player.seek(Number(control.value)));
  return element("div.seek", {}, done, control, rest);
}

/** @param {AbortSignal} [signal] */
export function volumeBar(signal) {
  const volume = volumeSlider(
    "Volume",
    () => player.status.volume ?? 0,
    (percent) => player.setVolume(percent),
  );
  const update = () => {
    volume.bar.hidden = player.status.volume === undefined;
    volume.update();
  };
  follow(["playback"], update, signal);
  return volume.bar;
}
