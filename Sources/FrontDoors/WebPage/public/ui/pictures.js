// Loads covers as they come into view, a few at a time.
// A browser has six connections to the server. Covers from a slow disk must leave some for sound and commands.

const AT_ONCE = 2;
const TRIES = 4;
const MILLISECONDS_BETWEEN_TRIES = 5000;

/** @typedef {{ image: HTMLImageElement, address: string, tries: number }} Wish */

/** @type {WeakMap<Element, Wish>} */
const wishes = new WeakMap();
/** @type {Set<Wish>} Those in view that wait for their turn. */
const waiting = new Set();
/** @type {Set<string>} The server has these at hand, whatever their disks do. */
const loaded = new Set();
let underWay = 0;

const observer = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      const wish = wishes.get(target);
      if (wish && isIntersecting) waiting.add(wish);
      else if (wish) waiting.delete(wish);
    }
    loadNext();
  },
  { rootMargin: "600px" },
);

/**
 * Gives the image this address once the picture has come, or removes it if there is none.
 * @param {HTMLImageElement} image
 * @param {string} address
 */
export function showPicture(image, address) {
  if (loaded.has(address)) {
    image.src = address;
    return;
  }
  wishes.set(image, { image, address, tries: 0 });
  observer.observe(image);
}

function loadNext() {
  for (const wish of waiting) {
    if (underWay === AT_ONCE) return;
    waiting.delete(wish);
    // Its screen may come back into view.
    if (!wish.image.isConnected) continue;
    observer.unobserve(wish.image);
    underWay += 1;
    load(wish).finally(() => {
      underWay -= 1;
      loadNext();
    });
  }
}

/** @param {Wish} wish */
async function load(wish) {
  const status = loaded.has(wish.address) ? 200 : await fetchIntoCache(wish.address);
  wish.tries += 1;
  if (status === 200) {
    loaded.add(wish.address);
    wish.image.src = wish.address;
  } else if (status === 503 && wish.tries < TRIES) {
    // Its disk may be spinning up.
    setTimeout(() => observer.observe(wish.image), MILLISECONDS_BETWEEN_TRIES);
  } else {
    wish.image.remove();
  }
}

/**
 * @param {string} address
 * @returns {Promise<number>} The status, which is 503 if the server cannot be reached.
 */
async function fetchIntoCache(address) {
  try {
    const response = await fetch(address);
    await response.arrayBuffer();
    return response.status;
  } catch {
    return 503;
  }
}
