import { goInstead, link, startRouter } from "./router.js";
import { Refusal, credentials, fields, post, run } from "./server/protocol.js";
import { connect, onChange, state } from "./server/state.js";
import { ask } from "./ui/dialogs.js";
import { button, element } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { explain, toast, toasts } from "./ui/toast.js";
import { addSource } from "./views/add-source.js";
import { album, artist } from "./views/collections.js";
import { albums, artists, songs } from "./views/library.js";
import { picker } from "./views/picker.js";
import { miniPlayer, player } from "./views/player.js";
import { playlist, playlists } from "./views/playlists.js";
import { queue } from "./views/queue.js";
import { search } from "./views/search.js";
import { sources } from "./views/sources.js";

const VIEWS = {
  playlists,
  playlist,
  artists,
  artist,
  albums,
  album,
  songs,
  search,
  sources,
  add: addSource,
  pick: picker,
  player,
  queue,
};
/** Each tab's label, icon and screens. */
const TABS = [
  ["Playlists", "playlist", "playlists", "playlist"],
  ["Artists", "artist", "artists", "artist"],
  ["Albums", "album", "albums", "album"],
  ["Songs", "note", "songs"],
  ["Search", "search", "search"],
  ["Sources", "folder", "sources", "add", "pick"],
];

/** Kept while the page is open, because a restart of the server voids its cookie. */
let password = "";
/** @type {Promise<boolean> | undefined} */
let asking;

/**
 * Gives the complaint, if there is one.
 * @param {string} attempt
 */
async function logIn(attempt) {
  if (!(await post("api/login", attempt)).ok) return "That is not right. Try again.";
  password = attempt;
  return "";
}

/** @type {typeof credentials.obtain} */
async function obtainPassword(refusal, isRetry) {
  // A second refusal means that the known password does not grant enough.
  if (password && !isRetry && !(await logIn(password))) return true;
  const question = refusal.message.includes("setup code")
    ? { title: "Enter the setup code", label: "Setup code", note: "Nightjar prints it in its log when it starts." }
    : { title: "Enter the password", label: "Password", note: "The server's owner has set one for this." };
  return (await ask({ ...question, verb: "Continue", isSecret: true, check: logIn })) !== null;
}

function connectionBanner() {
  const banner = element("div.banner", { role: "alert", hidden: true });
  onChange(["connection"], () => {
    const isLocked = state.trouble instanceof Refusal;
    banner.hidden = !state.trouble;
    banner.replaceChildren(isLocked ? explain(state.trouble) : "Cannot reach Nightjar. Reconnecting…");
    if (isLocked) banner.append(button("Enter password", connect));
  });
  return banner;
}

async function start() {
  const main = element("main");
  const tabs = TABS.map(([label, symbol, screen]) => element("a", { href: link(screen) }, icon(symbol), label));
  const brand = element("div.brand", {}, element("img", { src: "icon.svg", alt: "" }), "Nightjar");
  document.body.append(connectionBanner(), element("nav", {}, brand, ...tabs), main, miniPlayer(), toasts);
  credentials.obtain = (...why) => (asking ??= obtainPassword(...why).finally(() => (asking = undefined)));
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    toast(explain(event.reason));
  });
  document.addEventListener("visibilitychange", connect);
  connect();
  await new Promise((resolve) => onChange(["database"], () => resolve(undefined)));

  if (location.hash.length <= 2 && fields(await run("stats")).songs === "0") {
    goInstead("sources", state.status.updating_db ? { then: "library" } : undefined);
  }
  startRouter(main, VIEWS, (screen) => {
    document.body.dataset.screen = screen;
    tabs.forEach((tab, index) => tab.setAttribute("aria-current", TABS[index].includes(screen, 2) ? "page" : "false"));
  });
}

start();
