// Choosing where the music plays.
import { handOver } from "../../actions.js";
import { follow } from "../../news.js";
import { choose, device, player, speakers } from "../../playback/player.js";
import { run } from "../../server/protocol.js";
import { state } from "../../server/state.js";
import { sheet } from "../../ui/dialogs.js";
import { caption, element, fill, iconButton, pressable, relabel, showPressed } from "../../ui/dom.js";
import { toggle } from "../../ui/fields.js";
import { titleOf } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";

/** @typedef {import("../../playback/player.js").Player} Player */

/** @param {Player} which */
export const symbolOf = (which) => (which === device ? "phone" : "speaker");

/**
 * A switch for each of the server's outputs.
 * @param {AbortSignal} signal
 */
export function outputSwitches(signal) {
  const holder = element("div.outputs");
  const update = () => {
    const { outputs } = state;
    const switches = [...holder.querySelectorAll("input")];
    const names = outputs.map(({ outputid, outputname }) => [outputid, outputname]);
    // A switch that is as it should be stays, and keeps the focus.
    const isOutOfStep = outputs.some(
      ({ outputenabled }, index) => switches[index]?.checked !== (outputenabled === "1"),
    );
    if (isOutOfStep) fill(holder, undefined, () => []);
    fill(holder, names, () =>
      outputs.map(({ outputid, outputname, outputenabled }) =>
        toggle(outputname, outputenabled === "1", (isOn) => run(isOn ? "enableoutput" : "disableoutput", outputid)),
      ),
    );
  };
  follow(["output"], update, signal);
  return holder;
}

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
    element("div.choices", {}, option(device), option(speakers), outputSwitches(closing.signal)),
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
