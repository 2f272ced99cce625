// The way from the file to each of the server's outputs.
import { every } from "../../news.js";
import { run } from "../../server/protocol.js";
import { sheet } from "../../ui/dialogs.js";
import { element, fill } from "../../ui/dom.js";

/** @typedef {[string, string][]} Lines */

const MILLISECONDS_PER_LOOK = 1000;
/** @type {Record<string, string>} */
const UNSEEN_PARTS = { sound_server: "the sound server", alsa_plugin: "an ALSA plugin" };

/** @param {string} count */
const channels = (count) => ({ 1: "mono", 2: "stereo" })[count] ?? `${count} channels`;
/** @param {string} bits */
const depth = (bits) => (bits === "f" ? "floating point" : `${bits} bit`);
/** @param {string} hertz */
const rate = (hertz) => `${Number(hertz) / 1000} kHz`;

/** @param {string} text Such as `44100:16:2` or `dsd64:2`. */
function format(text) {
  const parts = text.split(":");
  if (parts.length === 2) return `${parts[0].toUpperCase()}, ${channels(parts[1])}`;
  if (parts[1] === "dsd") return `DSD at ${rate(parts[0])} × 8, ${channels(parts[2])}`;
  return `${rate(parts[0])}, ${depth(parts[1])}, ${channels(parts[2])}`;
}

/** @type {Record<string, (value: string) => [string, string]>} What each line of `signalpath` says. */
const STEPS = {
  source: (value) => ["File", format(value)],
  dsd_to_pcm: (value) => ["Converted to PCM", format(value)],
  gain: (value) => ["Gain", `${Number(value) > 0 ? "+" : ""}${value.replace("-", "−")} dB`],
  crossfade: () => ["Crossfade", "with the last song"],
  remix: (value) => ["Channels", value.split(">").map(channels).join(" to ")],
  resample: (value) => ["Resampled", value.split(">").map(rate).join(" to ")],
  filter: (value) => (value === "volume_normalization" ? ["Level", "evened out"] : ["Filter", value]),
  equalizer: (value) => ["Equaliser", value],
  volume: (value) => ["Volume", `${value}%`],
  room_volume: (value) => ["Room's volume", `${value}%`],
  rounding: (value) => ["Rounded", `to ${depth(value)}`],
  dsd: (value) => ["Sent as", value === "dop" ? "DSD over PCM (DoP)" : "native DSD"],
  format: (value) => ["Output", format(value)],
  codec: (value) => ["Encoded with", value.toUpperCase()],
};

/** @param {Lines} lines Those of one output. */
function describe(lines) {
  const { outputname, unseen, bit_perfect: isPerfect } = Object.fromEntries(lines);
  const perfect = unseen ? `Bit-perfect as far as ${UNSEEN_PARTS[unseen] ?? unseen}` : "Bit-perfect";
  const steps = lines.filter(([key]) => key in STEPS).map(([key, value]) => STEPS[key](value));
  return element(
    "section.path",
    {},
    element("h3", {}, outputname),
    element("p", {}, isPerfect === "1" ? perfect : "Not bit-perfect"),
    element("ol", {}, ...steps.map(([name, value]) => element("li", {}, element("span", {}, name), " ", value))),
  );
}

export function showSignalPath() {
  const holder = element("div");
  const update = async () => {
    /** @type {Lines[]} */
    const outputs = [];
    for (const line of await run("signalpath")) {
      if (line[0] === "outputid") outputs.push([]);
      outputs[outputs.length - 1].push(line);
    }
    const nothing = element("p.path", {}, "Nothing is playing on the speakers.");
    fill(holder, outputs, () => (outputs.length > 0 ? outputs.map(describe) : [nothing]));
  };
  const closing = new AbortController();
  sheet("Signal path", {}, holder).addEventListener("close", () => closing.abort());
  every(MILLISECONDS_PER_LOOK, update, closing.signal);
}
