// What stands in the way of the music, said at the top of every screen.
import { follow } from "../../news.js";
import { downloads } from "../../offline/downloads.js";
import { player, speakers } from "../../playback/player.js";
import { go } from "../../router.js";
import { Refusal, Unreachable } from "../../server/protocol.js";
import { connect, state } from "../../server/state.js";
import { button, element, fill, notice } from "../../ui/dom.js";
import { explain } from "../../ui/explain.js";
import { showDevices } from "../player/devices.js";

/** @returns {{text: string, label?: string, act?: () => unknown} | undefined} */
function obstacle() {
  const { trouble } = state;
  if (trouble instanceof Refusal) return { text: explain(trouble), label: "Enter password", act: connect };
  if (trouble instanceof Unreachable) {
    const text = "Cannot reach Nightjar. Reconnecting…";
    return downloads.size > 0 ? { text, label: "Downloads", act: () => go("downloads") } : { text };
  }
  if (trouble) return { text: explain(trouble) };
  if (player !== speakers || !speakers.isSilenced) return undefined;
  return { text: "All speakers are off.", label: "Choose where to play", act: showDevices };
}

/** The style sheet hides it on a screen that has something else to show. */
function explainEmptyScreens() {
  const away = notice("speaker", "Nightjar is away", "This shows when the server is back. Downloads play without it.");
  away.classList.add("away");
  follow(["connection", "screen"], () => {
    if (state.trouble instanceof Unreachable) document.querySelector(".screen")?.append(away);
    else away.remove();
  });
}

export function banner() {
  explainEmptyScreens();
  const holder = element("div.banner", { role: "alert" });
  follow(["connection", "playback", "downloads"], () => {
    const shown = obstacle();
    holder.hidden = !shown;
    fill(holder, shown, () => [shown?.text, shown?.label && shown.act && button(shown.label, shown.act)]);
  });
  return holder;
}
