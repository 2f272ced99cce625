// Screens are addressed by the URL's fragment, so that the back button and bookmarks work.

/**
 * @typedef {object} Visit
 * @property {Record<string, string>} parameters
 * @property {AbortSignal} signal Aborts when the screen is left.
 */
/** @typedef {(visit: Visit) => HTMLElement} View */

/** @param {string} screen @param {Record<string, string>} [parameters] */
export const link = (screen, parameters) => `#/${screen}${parameters ? `?${new URLSearchParams(parameters)}` : ""}`;

/** @param {string} screen @param {Record<string, string>} [parameters] */
export const go = (screen, parameters) => location.assign(link(screen, parameters));

/** @param {string} screen @param {Record<string, string>} [parameters] */
export const goInstead = (screen, parameters) => location.replace(link(screen, parameters));

/** A page that was opened on an inner screen has nowhere to go back to. */
export const back = () => (history.state?.isFirst ? goInstead("albums") : history.back());

/** @param {HTMLElement} main @param {Record<string, View>} views @param {(screen: string) => void} didShow */
export function startRouter(main, views, didShow) {
  /** @type {Map<number, number>} */
  const scrollPositions = new Map();
  let leaving = new AbortController();
  let entry = 0;
  const show = () => {
    const [screen, query] = location.hash.slice(2).split("?");
    if (!Object.keys(views).includes(screen)) return goInstead("albums");
    scrollPositions.set(entry, main.firstElementChild?.scrollTop ?? 0);
    if (!history.state) history.replaceState({ entry: Math.random(), isFirst: entry === 0 }, "");
    entry = history.state.entry;
    leaving.abort();
    leaving = new AbortController();
    const view = views[screen]({ parameters: Object.fromEntries(new URLSearchParams(query)), signal: leaving.signal });
    // A list goes there once it knows its length.
    view.dataset.scrollTo = String(scrollPositions.get(entry) ?? 0);
    main.replaceChildren(view);
    /** @type {HTMLElement} */ (view.querySelector("[autofocus]") ?? view).focus({ preventScroll: true });
    didShow(screen);
  };
  addEventListener("hashchange", show);
  show();
}
