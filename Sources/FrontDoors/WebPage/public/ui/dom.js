// Text only ever enters the page as text nodes and attribute values.
import { icon } from "./icons.js";

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @param {string} selector A tag and its classes, as in `div.row`.
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) made.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills the holder anew only if the data has changed, so that it keeps its focus and its pictures.
 * @param {Element} holder
 * @param {unknown} data
 * @param {() => Child[]} draw
 */
export function fill(holder, data, draw) {
  const content = JSON.stringify([data]);
  if (drawnFrom.get(holder) === content) return;
  drawnFrom.set(holder, content);
  holder.replaceChildren(...draw().flatMap((child) => (child ? [child] : [])));
}

/** The browser's font size, in pixels. */
export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** @param {Attributes} attributes */
export const input = (attributes) => /** @type {HTMLInputElement} */ (element("input", attributes));

/** @param {string} selector @param {() => unknown} act @param {Child[]} children */
export function pressable(selector, act, ...children) {
  const made = /** @type {HTMLButtonElement} */ (element(selector, { type: "button" }, ...children));
  made.addEventListener("click", () => act());
  return made;
}

/** @param {string} label @param {() => unknown} act @param {{symbol?: string, isPrimary?: boolean}} look */
export const button = (label, act, { symbol, isPrimary } = {}) =>
  pressable(isPrimary ? "button.pill.primary" : "button.pill", act, symbol && icon(symbol), label);

/** @param {string} label @param {string} symbol @param {() => unknown} act */
export const iconButton = (label, symbol, act) => relabel(pressable("button.round", act), label, symbol);

/** @param {HTMLButtonElement} control @param {string} label @param {string} symbol */
export function relabel(control, label, symbol) {
  // Replacing the icon in the middle of a click would lose the click.
  fill(control, symbol, () => [icon(symbol)]);
  control.title = label;
  control.setAttribute("aria-label", label);
  return control;
}

/** @param {HTMLElement} control @param {boolean} isPressed */
export const showPressed = (control, isPressed) => control.setAttribute("aria-pressed", String(isPressed));

/** @param {string} symbol @param {string} title @param {string} advice @param {Child[]} more */
export const notice = (symbol, title, advice, ...more) =>
  element("div.notice", {}, icon(symbol), element("h2", {}, title), element("p", {}, advice), ...more);

/**
 * A text that is cut off shows whole under the pointer.
 * @param {string} title
 * @param {string | false} [detail]
 */
export const caption = (title, detail) =>
  element(
    "span.caption",
    {},
    element("span.title", { title }, title),
    detail && element("span.detail", { title: detail }, detail),
  );
