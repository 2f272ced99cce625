// The buttons and sliders of the mini-player and the full one. Each follows the server by itself.
import { records, run, runAll } from "../server/protocol.js";
import { elapsed, follow, state } from "../server/state.js";
import { sheet } from "./dialogs.js";
import { element, iconButton, input, relabel } from "./dom.js";
import { clock } from "./format.js";
import { icon } from "./icons.js";

/** @param {string} label @param {boolean} isOn @param {(isOn: boolean) => Promise<unknown>} change */
export function toggle(label, isOn, change) {
  const box = input({ type: "checkbox", role: "switch", checked: isOn });
  box.addEventListener("change", async () => {
    try {
      await change(box.checked);
    } catch (error) {
      box.checked = !box.checked;
      throw error;
    }
  });
  return element("label.toggle", {}, element("span", {}, label), box);
}

/** @param {AbortSignal} [signal] */
export function transport(signal) {
  const isPlaying = () => state.status.state === "play";
  /** 0 is off, 1 the queue, and 2 the song. */
  const repeatMode = () => {
    if (state.status.repeat !== "1") return 0;
    return state.status.single === "1" ? 2 : 1;
  };
  const shuffle = iconButton("Shuffle", "shuffle", () => run("random", state.status.random === "1" ? 0 : 1));
  const previous = iconButton("Previous", "previous", () =>
    elapsed() > 3 && state.status.duration ? run("seekcur", 0) : run("previous"),
  );
  const play = iconButton("Play", "play", () => (isPlaying() ? run("pause", 1) : run("play")));
  const next = iconButton("Next", "next", () => run("next"));
  const repeat = iconButton("Repeat: off", "repeat", () =>
    runAll([
      ["repeat", repeatMode() === 2 ? 0 : 1],
      ["single", repeatMode() === 1 ? 1 : 0],
    ]),
  );
  play.classList.add("play");
  for (const control of [shuffle, previous, repeat]) control.classList.add("secondary");
  follow(
    ["player", "playlist", "options"],
    () => {
      relabel(play, isPlaying() ? "Pause" : "Play", isPlaying() ? "pause" : "play");
      relabel(repeat, `Repeat: ${["off", "all", "one"][repeatMode()]}`, repeatMode() === 2 ? "repeatOne" : "repeat");
      repeat.setAttribute("aria-pressed", String(repeatMode() > 0));
      shuffle.setAttribute("aria-pressed", String(state.status.random === "1"));
      play.disabled = !Number(state.status.playlistlength);
      previous.disabled = next.disabled = (state.status.state ?? "stop") === "stop";
    },
    signal,
  );
  return element("div.transport", {}, shuffle, previous, play, next, repeat);
}

/**
 * A slider that takes no value from the server while it is in the user's hand.
 * @param {string} label
 */
function slider(label) {
  const control = input({ type: "range", "aria-label": label, min: 0, max: 100, value: 0 });
  let isHeld = false;
  const paint = () =>
    control.style.setProperty("--filled", `${(100 * Number(control.value)) / (Number(control.max) || 1)}%`);
  control.addEventListener("input", paint);
  control.addEventListener("pointerdown", () => (isHeld = true));
  // Later than the `change` event, which reads the value.
  for (const end of ["pointerup", "pointercancel"])
    control.addEventListener(end, () => setTimeout(() => (isHeld = false)));
  const show = (/** @type {number} */ value) => {
    if (!isHeld) control.value = String(value);
    paint();
  };
  return { control, show };
}

/** @param {AbortSignal} [signal] */
export function seekBar(signal) {
  const { control, show } = slider("Position");
  const done = element("span");
  const total = element("span");
  const label = () => {
    done.textContent = clock(state.status.duration ? Number(control.value) : elapsed());
    control.setAttribute("aria-valuetext", done.textContent);
  };
  let timer = 0;
  const tick = () => {
    const { duration, state: playback } = state.status;
    control.max = String(Math.floor(Number(duration ?? 0)));
    control.disabled = !duration;
    const unknownLength = playback === "play" ? "Live" : "0:00";
    total.textContent = duration ? clock(Number(duration)) : unknownLength;
    show(Math.floor(elapsed()));
    label();
    clearTimeout(timer);
    if (playback === "play" && !signal?.aborted) timer = setTimeout(tick, 1010 - ((elapsed() * 1000) % 1000));
  };
  control.addEventListener("input", label);
  control.addEventListener("change", () => run("seekcur", control.value));
  follow(["player"], tick, signal);
  return element("div.seek", {}, done, control, total);
}

/** @param {AbortSignal} [signal] */
export function volumeBar(signal) {
  const { control, show } = slider("Volume");
  let isSending = false;
  control.addEventListener("input", async () => {
    if (isSending) return;
    isSending = true;
    try {
      for (let sent = ""; sent !== control.value; ) await run("setvol", (sent = control.value));
    } catch (error) {
      show(Number(state.status.volume));
      throw error;
    } finally {
      isSending = false;
    }
  });
  follow(
    ["mixer", "output", "player"],
    () => {
      control.disabled = !(Number(state.status.volume) >= 0);
      if (!isSending) show(Number(state.status.volume ?? 0));
    },
    signal,
  );
  return element("div.volume", {}, icon("volume"), control);
}

export function showOutputs() {
  const switches = element("div");
  const closing = new AbortController();
  sheet("Outputs", switches).addEventListener("close", () => closing.abort());
  follow(
    ["output"],
    async () => {
      const outputs = records(await run("outputs"), "outputid").filter(({ plugin }) => plugin !== "dummy");
      if (switches.childElementCount !== outputs.length) {
        switches.replaceChildren(
          ...outputs.map(({ outputid, outputname, outputenabled }) =>
            toggle(outputname, outputenabled === "1", (isOn) => run(isOn ? "enableoutput" : "disableoutput", outputid)),
          ),
        );
      }
      switches.querySelectorAll("input").forEach((box, index) => (box.checked = outputs[index].outputenabled === "1"));
    },
    closing.signal,
  );
}
