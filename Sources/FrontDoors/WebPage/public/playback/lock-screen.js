// Shows what this browser plays on the lock screen, and obeys the buttons there and on headphones.
import { follow } from "../news.js";
import { coverAddress } from "../ui/covers.js";
import { artistOf, titleOf } from "../ui/format.js";
import { device, goBack, player } from "./player.js";

const COVER_SIZE = 384;
/** @type {import("../server/protocol.js").Fields | undefined} */
let shown;

async function showSong() {
  const song = player === device ? device.status.song : undefined;
  if (song === shown) return;
  shown = song;
  const metadata = song && new MediaMetadata({ title: titleOf(song), artist: artistOf(song), album: song.Album });
  navigator.mediaSession.metadata = metadata ?? null;
  if (!song || !metadata) return;
  metadata.artwork = [{ src: await coverAddress(song, COVER_SIZE), sizes: `${COVER_SIZE}x${COVER_SIZE}` }];
}

function showPosition() {
  const { state, duration } = device.status;
  const isInUse = player === device && state !== "stop";
  navigator.mediaSession.playbackState = !isInUse ? "none" : state === "play" ? "playing" : "paused";
  // The audio element knows only the rest of a transcode that was sought in.
  const position = { duration, position: Math.min(device.elapsed, duration), playbackRate: 1 };
  navigator.mediaSession.setPositionState?.(isInUse && duration > 0 ? position : undefined);
}

export function serveLockScreen() {
  if (!navigator.mediaSession) return;
  /** @type {[MediaSessionAction, MediaSessionActionHandler][]} */
  const handlers = [
    ["play", () => player.play()],
    ["pause", () => player.pause()],
    ["nexttrack", () => player.next()],
    ["previoustrack", goBack],
    ["seekto", ({ seekTime }) => player.seek(seekTime ?? 0)],
  ];
  for (const [action, handler] of handlers) navigator.mediaSession.setActionHandler(action, handler);
  follow(["playback"], () => (showPosition(), showSong()));
}
