// Puts the page together.
import { onChange } from "./news.js";
import { install } from "./offline/install.js";
import { serveLockScreen } from "./playback/lock-screen.js";
import { device } from "./playback/player.js";
import { goInstead, startRouter, whereabouts } from "./router.js";
import { connection, fields, run } from "./server/protocol.js";
import { connect, state } from "./server/state.js";
import { element } from "./ui/dom.js";
import { explain } from "./ui/explain.js";
import { toast, toasts } from "./ui/toast.js";
import { banner } from "./views/frame/banner.js";
import { listenToKeys } from "./views/frame/keyboard.js";
import { logIn } from "./views/frame/login.js";
import { miniPlayer } from "./views/frame/mini-player.js";
import { navigation } from "./views/frame/navigation.js";
import { home } from "./views/home.js";
import { album } from "./views/library/album.js";
import { download, downloadList } from "./views/library/downloads.js";
import { folders } from "./views/library/folders.js";
import { artist, composer, genre } from "./views/library/names.js";
import { playlist, playlists } from "./views/library/playlists.js";
import { albums, artists, composers, favourites, genres, library, songs, top } from "./views/library/shelves.js";
import { smartPlaylist } from "./views/library/smart-playlist.js";
import { nowPlaying } from "./views/player/now-playing.js";
import { search } from "./views/search.js";
import { addSource } from "./views/settings/add-source.js";
import { keys } from "./views/settings/keys.js";
import { picker } from "./views/settings/picker.js";
import { settings } from "./views/settings/settings.js";
import { sources } from "./views/settings/sources.js";

/** @type {Record<string, import("./router.js").Screen>} */
const SCREENS = {
  home: { view: home, tab: "home" },
  search: { view: search, tab: "search" },
  library: { view: library, tab: "library" },
  albums: { view: albums, tab: "library" },
  artists: { view: artists, tab: "library" },
  songs: { view: songs, tab: "library" },
  genres: { view: genres, tab: "library" },
  composers: { view: composers, tab: "library" },
  folders: { view: folders, tab: "library" },
  playlists: { view: playlists, tab: "library" },
  favourites: { view: favourites, tab: "library" },
  downloads: { view: downloadList, tab: "library" },
  settings: { view: settings, tab: "settings", isFresh: true },
  top: { view: top },
  album: { view: album },
  artist: { view: artist },
  genre: { view: genre },
  composer: { view: composer },
  folder: { view: folders },
  playlist: { view: playlist },
  download: { view: download },
  smart: { view: smartPlaylist, isFresh: true },
  keys: { view: keys, isFresh: true },
  sources: { view: sources, isFresh: true },
  add: { view: addSource, isFresh: true },
  pick: { view: picker, isFresh: true },
  player: { view: nowPlaying, isFresh: true, isOverlay: true },
  queue: { view: (visit) => nowPlaying({ ...visit, parameters: { show: "queue" } }), isFresh: true, isOverlay: true },
};
/** A server that is away may take minutes to be found so. */
const MILLISECONDS_TO_CONNECT = 1000;

/** An empty library is no place to begin. */
async function beginWithSourcesIfEmpty() {
  const isEmpty = fields(await run("stats")).songs === "0";
  if (!isEmpty || whereabouts().screen !== "home") return;
  goInstead("settings");
  goInstead("sources", state.status.updating_db ? { then: "library" } : undefined);
}

async function start() {
  const main = element("main");
  document.body.append(banner(), ...navigation(), main, miniPlayer(), toasts, device.audio);
  connection.logIn = logIn;
  addEventListener("unhandledrejection", (event) => {
    // Only a mistake of the page's own belongs in the console too.
    if (!(event.reason instanceof TypeError)) event.preventDefault();
    toast(explain(event.reason));
  });
  document.addEventListener("visibilitychange", connect);
  listenToKeys();
  serveLockScreen();

  const connected = new Promise((resolve) => onChange(["database"], () => resolve(undefined)));
  const settled = new Promise((resolve) => {
    onChange(["connection"], () => resolve(undefined));
    setTimeout(resolve, MILLISECONDS_TO_CONNECT);
  });
  connect();
  await Promise.all([install(), settled]);
  startRouter(main, SCREENS);
  await connected;
  await beginWithSourcesIfEmpty();
}

start();
