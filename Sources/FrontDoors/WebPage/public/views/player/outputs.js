// The server's outputs and rooms.
import { follow } from "../../news.js";
import { run } from "../../server/protocol.js";
import { state } from "../../server/state.js";
import { element, fill, pressable } from "../../ui/dom.js";
import { toggle, volumeSlider } from "../../ui/fields.js";
import { showSignalPath } from "./signal-path.js";

/** @typedef {import("../../server/protocol.js").Fields} Fields */

/** @param {Fields} output */
const labelOf = ({ outputname, connected }) => (connected === "0" ? `${outputname} (not connected)` : outputname);

/** @param {Fields} room */
function roomSlider({ outputid, outputname }) {
  const read = () => Number(state.outputs.find((output) => output.outputid === outputid)?.volume ?? 0);
  return volumeSlider(`Volume of ${outputname}`, read, (percent) => run("outputset", outputid, "volume", percent));
}

/**
 * A switch for each output, a slider for each room, and the way to the signal path.
 * @param {AbortSignal} signal
 */
export function outputControls(signal) {
  const holder = element("div");
  /** @type {ReturnType<typeof roomSlider>[]} */
  let sliders = [];
  /** @param {Fields} output */
  const draw = (output) => {
    const send = (/** @type {boolean} */ isOn) => run(isOn ? "enableoutput" : "disableoutput", output.outputid);
    const control = toggle(labelOf(output), output.outputenabled === "1", send);
    if (!("room" in output)) return control;
    const slider = roomSlider(output);
    sliders.push(slider);
    return element("div.room", {}, control, slider.bar);
  };
  const update = () => {
    const { outputs } = state;
    const switches = [...holder.querySelectorAll("input")].filter(({ type }) => type === "checkbox");
    // A control that is as it should be stays, and keeps the focus.
    const isOutOfStep = outputs.some(
      ({ outputenabled }, index) => switches[index]?.checked !== (outputenabled === "1"),
    );
    if (isOutOfStep) fill(holder, undefined, () => []);
    fill(
      holder,
      outputs.map((output) => [output.outputid, labelOf(output)]),
      () => {
        sliders = [];
        return outputs.map(draw);
      },
    );
    for (const slider of sliders) slider.update();
  };
  follow(["output"], update, signal);
  return element("div.outputs", {}, holder, pressable("button.signal-path", showSignalPath, "Signal path"));
}
