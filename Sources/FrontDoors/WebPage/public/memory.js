// What this browser remembers between visits. A browser that refuses to store anything still runs the page.

/** @template Value @param {string} key @param {Value} fallback @returns {Value} */
export function recall(key, fallback) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/** @param {string} key @param {unknown} value Undefined forgets the key. */
export function remember(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    console.warn(`Cannot remember ${key}`, error);
  }
}
