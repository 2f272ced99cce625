// The top of the screen of an album, an artist or a playlist.
import { play } from "../actions.js";
import { follow } from "../news.js";
import { discard, downloads, keep, progressOf } from "../offline/downloads.js";
import { downloadObstacle } from "../offline/install.js";
import { goInstead } from "../router.js";
import { connection } from "../server/protocol.js";
import { menu, sheet } from "./dialogs.js";
import { button, element, iconButton, relabel } from "./dom.js";
import { counted } from "./format.js";

/** @typedef {import("../music.js").Music} Music */
/** @typedef {import("../offline/downloads.js").Download} Download */

/** @param {(start: import("../music.js").Start) => unknown} start */
export const playButtons = (start) =>
  element(
    "div.play-buttons",
    {},
    button("Play", () => start("top"), { symbol: "play", isPrimary: true }),
    button("Shuffle", () => start("shuffled"), { symbol: "shuffle" }),
  );

/**
 * Its picture, byline and facts are filled in later.
 * @param {Music} music
 * @param {(start: import("../music.js").Start) => unknown} [start]
 */
export function hero(music, start = (how) => play(music, how)) {
  const picture = element("div.picture");
  const title = element("h1", {}, music.name);
  const byline = element("p.byline");
  const facts = element("p.facts");
  const heading = element("div.hero", {}, picture, element("div.about", {}, title, byline, facts, playButtons(start)));
  return { heading, picture, title, byline, facts };
}

/** @param {Download} download */
export function describeProgress(download) {
  const { done, isComplete, isUnderWay, problem } = progressOf(download);
  const count = `${done} of ${counted(download.songs.length, "song")}`;
  if (isComplete) return "On this device";
  return isUnderWay ? `Downloading: ${count}` : `${count} downloaded. ${problem}`;
}

/**
 * The button that takes an album or a playlist along, and the line that tells how far that is.
 * With the server away, the screen gives way to that of the download.
 * @param {() => string} id
 * @param {() => Promise<Download>} describe Gives it as it is now.
 * @param {AbortSignal} signal
 */
export function downloadControls(id, describe, signal) {
  const begin = async () => keep(await describe());
  const act = () => {
    const known = downloads.get(id());
    if (downloadObstacle) return sheet("Downloads are not possible here", { detail: downloadObstacle });
    if (!known) return begin();
    const choices = [
      { label: "Update the download", icon: "refresh", act: begin },
      { label: "Remove from this device", icon: "trash", act: () => discard(id()) },
    ];
    return menu(known.name, choices, { detail: describeProgress(known) });
  };
  const control = iconButton("Download to this device", "download", act);
  const line = element("p.facts.download-state");
  const update = () => {
    const known = downloads.get(id());
    const isComplete = known && progressOf(known).isComplete;
    const label = !known ? "Download to this device" : isComplete ? "Downloaded" : "Downloading";
    relabel(control, label, isComplete ? "downloaded" : "download");
    line.textContent = known ? describeProgress(known) : "";
  };
  follow(["downloads"], update, signal);
  // Later, since the router may be in the middle of showing this screen.
  const turnToDownload = () =>
    queueMicrotask(() => connection.isAway && downloads.has(id()) && goInstead("download", { id: id() }));
  follow(["connection"], turnToDownload, signal);
  return { control, line };
}
