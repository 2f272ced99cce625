// The frame of a screen: a bar that stays, and a large title that scrolls away under it.
import { back } from "../router.js";
import { element, iconButton } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/**
 * @typedef {object} Frame
 * @property {string} title
 * @property {Child[]} [controls]
 * @property {"tab" | "shelf" | "inner"} [level] A tab has no way back, and a shelf has one only on a phone.
 * @property {HTMLElement} [heading] It stands in place of the large title.
 */

/** @param {Frame} frame @param {Child[]} children */
export function screen({ title, controls = [], level = "inner", heading }, ...children) {
  const wayBack = level !== "tab" && iconButton("Back", "back", back);
  if (wayBack) wayBack.classList.add("back");
  const smallTitle = element("span.small-title", { "aria-hidden": "true" }, title);
  const bar = element("header.bar", {}, wayBack, smallTitle, ...controls);
  const top = heading ?? element("h1.large-title", {}, title);
  const view = element(`section.screen.scroller.${level}`, { tabindex: -1 }, bar, top, ...children);
  new IntersectionObserver((changes) => bar.classList.toggle("covering", !changes.pop()?.isIntersecting), {
    root: view,
    rootMargin: "-60px 0px 0px",
  }).observe(top.querySelector("h1") ?? top);
  return view;
}

/** @param {string} title @param {Child[]} content */
export const part = (title, ...content) => element("section.part", {}, element("h2", {}, title), ...content);
