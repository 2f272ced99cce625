// ReplayGain in the browser.
import { recall, remember } from "../memory.js";

/** @typedef {"auto" | "track" | "album" | "off"} GainMode */

const probe = new Audio();
probe.volume = 0.5;

/** An iPhone leaves the volume to its own buttons. A gain then takes a transcode. */
export const isVolumeLocked = () => probe.volume !== 0.5;

/** @returns {GainMode} */
export const gainMode = () => recall("gainMode", isVolumeLocked() ? "off" : "auto");

/** @param {string} mode */
export const setGainMode = (mode) => remember("gainMode", mode);

/**
 * The factor for a song's samples. An audio element can only turn sound down, so it is at most 1.
 * @param {import("../server/protocol.js").Fields} facts The reply to `songgain`.
 * @param {boolean} shufflesSongs
 */
export function levelOf(facts, shufflesSongs) {
  const mode = gainMode();
  const prefersTrack = mode === "track" || (mode === "auto" && shufflesSongs);
  const kind = (prefersTrack ? ["track", "album"] : ["album", "track"]).find((name) => facts[`${name}_gain`]);
  if (mode === "off" || !kind) return 1;
  const peak = Number(facts[`${kind}_peak`] ?? 1);
  return Math.min(1, 10 ** (Number(facts[`${kind}_gain`]) / 20), 1 / peak);
}
