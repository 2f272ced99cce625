import { every, follow } from "../../news.js";
import { downloads } from "../../offline/downloads.js";
import { downloadObstacle } from "../../offline/install.js";
import { gainMode, isVolumeLocked, setGainMode } from "../../playback/gain.js";
import { device } from "../../playback/player.js";
import { countWaitingPlays, sendReports } from "../../playback/reports.js";
import { link } from "../../router.js";
import { fields, run } from "../../server/protocol.js";
import { button, caption, element, fill } from "../../ui/dom.js";
import { select } from "../../ui/fields.js";
import { counted, joined, size } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { linkRow } from "../../ui/rows.js";
import { part, screen } from "../../ui/screen.js";
import { outputControls } from "../player/outputs.js";

/** @typedef {import("../../ui/dom.js").Child} Child */

const MILLISECONDS_PER_LOOK = 3000;
const GAIN_MODES = { auto: "Automatic", album: "By album", track: "By song", off: "Off" };

/** @param {Child[]} content */
const card = (...content) => element("div.card", {}, ...content);

/** @param {AbortSignal} signal */
function downloadsRow(signal) {
  const holder = element("div");
  const update = async () => {
    const usage = downloads.size > 0 ? (await navigator.storage?.estimate?.())?.usage : 0;
    const amount = joined(counted(downloads.size, "download"), Boolean(usage) && size(Number(usage)));
    const detail = downloadObstacle ? "Not possible here" : amount;
    fill(holder, detail, () => [linkRow(link("downloads"), icon("download"), caption("Downloads", detail))]);
  };
  follow(["downloads"], update, signal);
  return holder;
}

/** @param {AbortSignal} signal */
function measuring(signal) {
  const note = element("p", { hidden: true });
  const update = async () => {
    const { analysis, waiting, out_of_reach: away } = fields(await run("loudness"));
    const rest = Number(away) > 0 ? `, but for ${counted(Number(away), "song")} out of reach` : "";
    note.hidden = analysis !== "1";
    note.textContent =
      Number(waiting) > 0
        ? `Measuring loudness: ${counted(Number(waiting), "song")} to go.`
        : `Loudness is measured${rest}.`;
  };
  every(MILLISECONDS_PER_LOOK, update, signal);
  return note;
}

/** They wait while the server is away, or if they need a password. */
function waitingPlays() {
  const count = countWaitingPlays();
  const send = button("Send now", () => sendReports().then(() => row.remove()));
  const row = element("div.setting", {}, element("span", {}, `${counted(count, "play")} not counted yet`), send);
  return count > 0 && row;
}

/** @param {import("../../router.js").Visit} visit */
export function settings({ signal }) {
  const gain = select("Even out loudness", GAIN_MODES, gainMode(), (mode) => {
    setGainMode(mode);
    device.applyVolume();
  });
  const aboutGain = isVolumeLocked()
    ? "Songs with ReplayGain tags are then streamed as MP3. Downloads play as they are."
    : "Goes by the songs' ReplayGain tags, or by what the server has measured.";
  const server = card(
    linkRow(link("sources"), icon("folder"), caption("Sources", "The folders that your music comes from")),
    linkRow(link("keys"), icon("key"), caption("App keys", "For Amperfy, Symfonium and other Subsonic apps")),
    measuring(signal),
  );
  const here = card(
    element("div.setting", {}, element("span", {}, "Even out loudness"), gain),
    element("p", {}, aboutGain),
    downloadsRow(signal),
    waitingPlays(),
  );
  const sections = [part("Server", server), part("Speakers", card(outputControls(signal))), part("This device", here)];
  return screen({ title: "Settings", level: "shelf" }, element("div.column", {}, ...sections));
}
