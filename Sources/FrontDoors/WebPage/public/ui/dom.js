// Text only ever enters the page as text nodes and attribute values.
import { back } from "../router.js";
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
  if (control.title !== label) control.replaceChildren(icon(symbol));
  control.title = label;
  control.setAttribute("aria-label", label);
  return control;
}

/** @param {Child[]} children */
export const screen = (...children) => element("section.screen", { tabindex: -1 }, ...children);

/** @param {Child} title @param {Child[]} controls */
export const header = (title, ...controls) => element("header.top", {}, element("h1", {}, title), ...controls);

/**
 * For a screen that is reached from another.
 * @param {Child} title
 * @param {Child[]} controls
 */
export const innerHeader = (title, ...controls) =>
  element(
    "header.top.inner",
    {},
    iconButton("Back", "back", back),
    element(title ? "h1" : "span", {}, title),
    ...controls,
  );

/** @param {string} symbol @param {string} title @param {string} advice @param {Child[]} more */
export const notice = (symbol, title, advice, ...more) =>
  element("div.notice", {}, icon(symbol), element("h2", {}, title), element("p", {}, advice), ...more);

/** @param {string} label @param {string} value @param {(text: string) => unknown} didType */
export function searchField(label, value, didType) {
  const field = input({
    type: "search",
    placeholder: label,
    "aria-label": label,
    value,
    autocomplete: "off",
    spellcheck: "false",
  });
  field.addEventListener("input", () => didType(field.value.trim()));
  return element("label.search", {}, icon("search"), field);
}
