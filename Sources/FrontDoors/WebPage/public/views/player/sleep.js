// The sleep timer.
import { follow } from "../../news.js";
import { player } from "../../playback/player.js";
import { menu } from "../../ui/dialogs.js";
import { element, fill, pressable, showPressed } from "../../ui/dom.js";
import { length } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";

const MINUTES = [15, 30, 45, 60, 90];
const MILLISECONDS_PER_UPDATE = 10_000;

function timeLeft() {
  const { sleep } = player.status;
  if (sleep === undefined) return "";
  return sleep === "album" ? "Album" : length(Math.max(1, (sleep - Date.now()) / 1000));
}

function showChoices() {
  const after = (/** @type {number} */ minutes) => () => player.setSleep(Date.now() + minutes * 60_000);
  menu("Sleep timer", [
    ...MINUTES.map((minutes) => ({ label: `In ${minutes} minutes`, icon: "moon", act: after(minutes) })),
    { label: "At the end of the album", icon: "album", act: () => player.setSleep("album") },
    ...(timeLeft() ? [{ label: "Turn off", icon: "close", act: () => player.setSleep(undefined) }] : []),
  ]);
}

/** @param {AbortSignal} signal */
export function sleepButton(signal) {
  const control = pressable("button.round.sleep", showChoices);
  const update = () => {
    const left = timeLeft();
    fill(control, left, () => [icon("moon"), left && element("span", {}, left)]);
    control.title = left ? `Sleep timer: ${left}` : "Sleep timer";
    control.setAttribute("aria-label", control.title);
    showPressed(control, Boolean(left));
  };
  const timer = setInterval(update, MILLISECONDS_PER_UPDATE);
  signal.addEventListener("abort", () => clearInterval(timer));
  follow(["playback"], update, signal);
  return control;
}
