// Choosing where the music plays.
import { handOver } from "../../actions.js";
import { follow } from "../../news.js";
import { choose, device, player, speakers } from "../../playback/player.js";
import { sheet } from "../../ui/dialogs.js";
import { caption, element, iconButton, pressable, relabel, showPressed } from "../../ui/dom.js";
import { toggle } from "../../ui/fields.js";
import { titleOf } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { outputControls } from "./outputs.js";

/** @typedef {import("../../playback/player.js").Player} Player */

/** @param {Player} which */
export const symbolOf = (which) => (which === device ? "phone" : "speaker");

export function showDevices() {
  const other = player === device ? speakers : device;
  // Somebody may be listening to the other one.
  let bringsMusic = player.status.length > 0 && (player.status.state === "play" || other.status.state !== "play");
  /** @param {Player} which */
  const option = (which) => {
    const pick = () => {
      dialog.close();
      if (which !== player) return bringsMusic ? handOver(which) : choose(which);
    };
    const { song, state: playback } = which.status;
    const doing = song && playback !== "stop" && `${playback === "play" ? "Playing" : "Paused"}: ${titleOf(song)}`;
    const text = caption(which.name, doing || (which === device ? "In this browser" : "On the server"));
    const control = pressable(
      "button.choice.device",
      pick,
      icon(symbolOf(which)),
      text,
      which === player && icon("check"),
    );
    showPressed(control, which === player);
    return control;
  };
  const closing = new AbortController();
  const dialog = sheet(
    "Play on",
    {},
    element("div.choices", {}, option(device), option(speakers), outputControls(closing.signal)),
    toggle("Bring the music along", bringsMusic, (isOn) => (bringsMusic = isOn)),
  );
  dialog.addEventListener("close", () => closing.abort());
}

/** @param {AbortSignal} [signal] */
export function deviceButton(signal) {
  const control = iconButton("Play on", "speaker", showDevices);
  control.classList.add("where");
  follow(["playback"], () => relabel(control, `Play on: ${player.name}`, symbolOf(player)), signal);
  return control;
}
