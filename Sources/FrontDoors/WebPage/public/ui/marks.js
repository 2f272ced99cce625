// The heart and the stars of a song.
import { follow } from "../news.js";
import { marksOfSong, setLiked, setStars } from "../server/marks.js";
import { element, iconButton, showPressed } from "./dom.js";
import { counted } from "./format.js";

/**
 * Both are disabled for what is not in the library, and while the server is away.
 * @param {() => string | undefined} file The song may change as the music plays on.
 * @param {AbortSignal} signal
 */
export function marks(file, signal) {
  let known = { isLiked: false, stars: 0 };
  /** @type {string | undefined} */
  let shownFile;
  const heart = iconButton("Like", "heart", () => setLiked(["song", shownFile ?? ""], !known.isLiked));
  const starButtons = [1, 2, 3, 4, 5].map((count) =>
    iconButton(counted(count, "star"), "star", () =>
      setStars(["song", shownFile ?? ""], count === known.stars ? 0 : count),
    ),
  );
  /** @param {typeof known | undefined} found */
  const show = (found) => {
    known = found ?? { isLiked: false, stars: 0 };
    for (const control of [heart, ...starButtons]) control.disabled = !found;
    showPressed(heart, known.isLiked);
    starButtons.forEach((star, index) => showPressed(star, index < known.stars));
  };
  const update = async () => {
    const asked = file();
    if (asked !== shownFile) show(undefined);
    shownFile = asked;
    const found = asked === undefined ? undefined : await marksOfSong(asked);
    if (asked === shownFile) show(found);
  };
  show(undefined);
  follow(["sticker"], update, signal);
  follow(["playback"], () => file() !== shownFile && update(), signal);
  heart.classList.add("heart");
  return { heart, stars: element("div.stars", { role: "group", "aria-label": "Rating" }, ...starButtons) };
}
