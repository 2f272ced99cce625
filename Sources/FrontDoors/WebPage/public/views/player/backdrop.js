// The colours of the cover, behind the full player. A blurred picture would cost a slow device its frames.
import { cover } from "../../ui/covers.js";
import { element } from "../../ui/dom.js";

/** The cover is judged at this many pixels a side, in a band for each colour of the gradient. */
const EDGE = 12;
const BANDS = ["--top", "--middle", "--bottom"];

/** @param {HTMLImageElement} image @param {HTMLElement} backdrop */
function tint(image, backdrop) {
  const canvas = /** @type {HTMLCanvasElement} */ (element("canvas", { width: EDGE, height: EDGE }));
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) return;
  context.drawImage(image, 0, 0, EDGE, EDGE);
  const height = EDGE / BANDS.length;
  BANDS.forEach((band, index) => {
    const { data } = context.getImageData(0, index * height, EDGE, height);
    const mean = (/** @type {number} */ channel) =>
      data.filter((_, offset) => offset % 4 === channel).reduce((sum, value) => sum + value, 0) / (EDGE * height);
    backdrop.style.setProperty(band, `rgb(${[0, 1, 2].map(mean).map(Math.round).join(" ")})`);
  });
}

/** @param {import("../../server/protocol.js").Fields | undefined} song */
export function backdropOf(song) {
  const backdrop = element("div", {}, cover(song, 128));
  const image = backdrop.querySelector("img");
  image?.addEventListener("load", () => tint(image, backdrop));
  return backdrop;
}
