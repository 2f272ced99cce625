// Screens are addressed by the URL's fragment, so that the back button and bookmarks work.
// Each belongs to a section, which keeps its place while another is in use.
import { announce, rest, wake } from "./news.js";

/**
 * @typedef {object} Visit
 * @property {Record<string, string>} parameters
 * @property {AbortSignal} signal Aborts when the screen is thrown away.
 */
/**
 * @typedef {object} Screen
 * @property {(visit: Visit) => HTMLElement} view
 * @property {string} [tab] Marks the first screen of a section, and names the tab that the section is under.
 * @property {boolean} [isFresh] It is made anew for each visit.
 * @property {boolean} [isOverlay] It lies over a section, and is no place to come back to.
 */
/**
 * @typedef {object} Place What each entry of the browser's history holds.
 * @property {string} section
 * @property {string[]} trail The addresses that led here, and then its own.
 * @property {boolean} isPushed Whether the entry before it in the history is where it was opened from.
 */
/** @typedef {{view: HTMLElement, leaving: AbortController, scrollTop: number}} Made */

const SCREENS_KEPT = 16;
const LONGEST_TRAIL = 30;

/** @type {Record<string, Screen>} */
let screens = {};
/** @type {HTMLElement} */
let main;
/** @type {Map<string, Made>} By address, with the latest last. */
const made = new Map();
/** @type {Map<string, Place>} By section and by tab. */
const lastPlaces = new Map();
/** @type {Place | undefined} */
let current;

/** @param {string} address */
const nameIn = (address) => address.slice(2).split("?")[0];
/** @param {Place} place */
const addressOf = (place) => place.trail[place.trail.length - 1];

/** @param {string} screen @param {Record<string, string>} [parameters] */
export const link = (screen, parameters) => `#/${screen}${parameters ? `?${new URLSearchParams(parameters)}` : ""}`;

/** @param {string} screen @param {Record<string, string>} [parameters] */
export const go = (screen, parameters) => location.assign(link(screen, parameters));

export const whereabouts = () => ({
  screen: current ? nameIn(addressOf(current)) : "",
  section: current?.section,
  tab: current && screens[current.section].tab,
});

/** @param {string} address @param {Place | undefined} from @param {boolean} isPushed @returns {Place} */
function placeAt(address, from, isPushed) {
  const name = nameIn(address);
  if (screens[name].tab) return { section: name, trail: [address], isPushed };
  const earlier = from?.trail.filter((step) => !screens[nameIn(step)].isOverlay) ?? [];
  const trail = [...earlier, address].slice(-LONGEST_TRAIL);
  return { section: from?.section ?? "library", trail, isPushed: isPushed && earlier.length === from?.trail.length };
}

/** @param {Place} place */
function replaceWith(place) {
  history.replaceState(place, "", addressOf(place));
  show();
}

/** @param {string} screen @param {Record<string, string>} [parameters] */
export function goInstead(screen, parameters) {
  const parent = current && { ...current, trail: current.trail.slice(0, -1) };
  replaceWith(placeAt(link(screen, parameters), parent, current?.isPushed ?? false));
}

/**
 * Changes the address of the screen in view, which stays as it is.
 * @param {Record<string, string>} parameters
 */
export function amend(parameters) {
  const shown = current && made.get(addressOf(current));
  if (!current || !shown) return;
  const address = link(whereabouts().screen, parameters);
  made.delete(addressOf(current));
  discard(address);
  made.set(address, shown);
  replaceWith({ ...current, trail: [...current.trail.slice(0, -1), address] });
}

/** Stays within the section, unless the screen was opened from another. */
export function back() {
  if (!current || current.isPushed) return history.back();
  const { section, trail } = current;
  if (trail.length > 1) return replaceWith({ section, trail: trail.slice(0, -1), isPushed: false });
  const isFirstScreen = nameIn(trail[0]) === section;
  const { tab } = screens[section];
  goInstead(!isFirstScreen ? section : tab && tab !== section ? tab : "home");
}

/**
 * Goes to where a tab or a section was left or, if it is in use, to its first screen.
 * @param {string} name
 */
export function openTab(name) {
  const { screen, section, tab } = whereabouts();
  if (screen === name) return main.firstElementChild?.scrollTo({ top: 0, behavior: "smooth" });
  const left = name === section || name === tab ? undefined : lastPlaces.get(name);
  const place = { ...(left ?? placeAt(link(name), undefined, false)), isPushed: false };
  history.pushState(place, "", addressOf(place));
  show();
}

/** @param {string} address */
function discard(address) {
  made.get(address)?.leaving.abort();
  made.delete(address);
}

/** @param {string} address @returns {Made} */
function make(address) {
  const leaving = new AbortController();
  const parameters = Object.fromEntries(new URLSearchParams(address.split("?")[1]));
  return { view: screens[nameIn(address)].view({ parameters, signal: leaving.signal }), leaving, scrollTop: 0 };
}

/** @param {Place} place */
function leave(place) {
  const address = addressOf(place);
  const left = made.get(address);
  if (!left) return;
  left.scrollTop = left.view.scrollTop;
  rest(left.leaving.signal);
  if (screens[nameIn(address)].isFresh) discard(address);
}

function show() {
  const address = location.hash;
  if (!Object.keys(screens).includes(nameIn(address))) return goInstead("home");
  const isKnown = history.state?.trail && addressOf(history.state) === address;
  if (!isKnown) history.replaceState(placeAt(address, current, Boolean(current)), "");
  const isInView = made.get(address)?.view.isConnected;
  if (current && !isInView) leave(current);
  const place = (current = /** @type {Place} */ (history.state));
  if (!screens[nameIn(address)].isOverlay) {
    for (const name of [place.section, screens[place.section].tab ?? ""]) lastPlaces.set(name, place);
  }
  if (isInView) return;

  const shown = made.get(address) ?? make(address);
  made.delete(address);
  made.set(address, shown);
  if (made.size > SCREENS_KEPT) discard([...made.keys()][0]);
  main.replaceChildren(shown.view);
  announce("screen");
  shown.view.scrollTop = shown.scrollTop;
  wake(shown.leaving.signal);
  /** @type {HTMLElement} */ (shown.view.querySelector("[autofocus]") ?? shown.view).focus({ preventScroll: true });
}

/** @param {HTMLElement} holder @param {Record<string, Screen>} all */
export function startRouter(holder, all) {
  main = holder;
  screens = all;
  for (const event of ["hashchange", "popstate"]) addEventListener(event, show);
  show();
}
