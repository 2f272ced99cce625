import { unlessUnreachable } from "../server/protocol.js";
import { element, rem } from "./dom.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */
/** @typedef {{total: number, items: Fields[], opensAt?: number}} Page `opensAt` is the row to show at first. */
/**
 * @typedef {object} Options
 * @property {(start: number, end: number) => Promise<Page>} load
 * @property {(item: Fields, index: () => number) => HTMLElement} render
 * @property {boolean} [isGrid]
 * @property {HTMLElement} [empty] Shown in place of a list without items.
 */

const PAGE_LENGTH = 60;
const PAGES_KEPT = 40;
/** In rem, as in the style sheet. */
const ROW_HEIGHT = 3.75;
const TILE = { leastWidth: 10.5, captionHeight: 3 };
const MARGIN = 400;
/** Browsers cap an element's height, so a longer list moves faster than its scroll bar. */
const HEIGHT_LIMIT = 15_000_000;

/** @param {HTMLElement} row */
const isInUse = (row) => row.classList.contains("lifted") || row.contains(document.activeElement);

/** A list or grid that fetches and draws only what is near the view of the `.scroller` that it is in. */
export class VirtualList {
  /** @type {Map<number, Fields>} */
  #items = new Map();
  /** @type {Map<number, {element: HTMLElement, item: Fields, placing?: string}>} */
  #rows = new Map();
  /** @type {Set<number>} The pages that are up to date or on their way. */
  #pages = new Set();
  #options;
  #body = element("div.rows");
  #generation = 0;
  #loads = 0;
  #holds = 0;
  #hasOpened = false;
  /** @type {HTMLElement | undefined} */
  scroller;
  total = 0;

  /** @param {Options} options @param {AbortSignal} signal */
  constructor(options, signal) {
    this.#options = options;
    this.element = element(options.isGrid ? "div.list.grid" : "div.list", {}, this.#body);
    const observer = new ResizeObserver(() => this.#draw());
    signal.addEventListener("abort", () => observer.disconnect());
    // By then the view has put the list on its screen.
    queueMicrotask(() => {
      this.scroller = /** @type {HTMLElement | null} */ (this.element.closest(".scroller")) ?? undefined;
      if (!this.scroller) return;
      this.scroller.addEventListener("scroll", () => this.#draw(), { passive: true, signal });
      observer.observe(this.scroller);
      // What stands above the list may grow or shrink.
      if (this.element.previousElementSibling) observer.observe(this.element.previousElementSibling);
      this.#draw();
    });
  }

  /** The old rows stay until the new ones have come. */
  refresh() {
    if (this.#holds > 0) return;
    this.#generation += 1;
    this.#pages.clear();
    this.#draw();
  }

  /** Puts off refreshing while rows are being moved. Returns the function that ends that. */
  hold() {
    this.#holds += 1;
    return () => {
      this.#holds -= 1;
      this.refresh();
    };
  }

  /** @param {Element} row */
  indexOf(row) {
    return [...this.#rows].find(([, known]) => known.element === row)?.[0] ?? -1;
  }

  /** @param {number} index */
  itemAt(index) {
    return this.#items.get(index);
  }

  /** @param {number} clientY */
  indexAt(clientY) {
    const { skipped, rowHeight } = this.#layout();
    return Math.floor((clientY - this.#body.getBoundingClientRect().top + skipped) / rowHeight);
  }

  /**
   * Brings a row to the top of the view, below the screen's bar.
   * @param {number} index
   */
  scrollTo(index) {
    if (!this.scroller) return;
    const { columns, rowHeight, height, fullHeight } = this.#layout();
    const view = this.scroller.getBoundingClientRect();
    const bar = this.scroller.querySelector(".bar")?.clientHeight ?? 0;
    const squeeze = fullHeight > height ? (height - view.height) / (fullHeight - view.height) : 1;
    const offset = (Math.floor(index / columns) * rowHeight - bar) * squeeze;
    this.scroller.scrollTop += this.#body.getBoundingClientRect().top - view.top + offset;
  }

  /**
   * Moves a row on this page alone, as far as the rows on its way have come. Returns where it ends.
   * @param {number} from
   * @param {number} to
   */
  shift(from, to) {
    let index = from;
    for (const step = Math.sign(to - from); index !== to && this.#items.has(index + step); index += step) {
      swap(this.#items, index, index + step);
      swap(this.#rows, index, index + step);
    }
    this.#draw();
    return index;
  }

  #layout() {
    const width = this.#body.clientWidth;
    const unit = rem();
    const { isGrid } = this.#options;
    const columns = isGrid ? Math.max(2, Math.floor(width / (TILE.leastWidth * unit))) : 1;
    const rowHeight = isGrid ? Math.round(width / columns + TILE.captionHeight * unit) : ROW_HEIGHT * unit;
    const fullHeight = Math.ceil(this.total / columns) * rowHeight;
    const height = Math.min(fullHeight, HEIGHT_LIMIT);
    const view = this.scroller?.getBoundingClientRect() ?? new DOMRect();
    const top = view.top - this.#body.getBoundingClientRect().top;
    const skipped = (fullHeight - height) * Math.min(1, Math.max(0, top) / Math.max(1, height - view.height));
    const first = Math.max(0, Math.floor((top + skipped - MARGIN) / rowHeight)) * columns;
    const end = Math.min(this.total, Math.ceil((top + skipped + view.height + MARGIN) / rowHeight) * columns);
    return { columns, rowHeight, height, fullHeight, skipped, first, end };
  }

  #draw() {
    if (!this.scroller?.clientHeight) return;
    const { columns, rowHeight, height, skipped, first, end } = this.#layout();
    this.#body.style.height = `${height}px`;
    for (const [index, row] of this.#rows) {
      if (index >= first && index < end) continue;
      if (index < this.total && isInUse(row.element)) continue;
      row.element.remove();
      this.#rows.delete(index);
    }
    for (let index = first; index < end; index++) this.#renderRow(index);
    for (const [index, drawn] of this.#rows) {
      const placing = `${index} ${columns} ${rowHeight} ${skipped} ${this.total}`;
      if (drawn.placing === placing) continue;
      drawn.placing = placing;
      const row = drawn.element;
      row.style.top = `${Math.floor(index / columns) * rowHeight - skipped}px`;
      row.style.left = `${((index % columns) * 100) / columns}%`;
      row.style.width = `${100 / columns}%`;
      row.setAttribute("aria-posinset", String(index + 1));
      row.setAttribute("aria-setsize", String(this.total));
    }
    this.#arrange();
    const firstPage = Math.floor(Math.min(first, this.total) / PAGE_LENGTH);
    for (let page = firstPage; page === firstPage || page * PAGE_LENGTH < end; page++) {
      if (!this.#pages.has(page) && this.#loads < 2) this.#load(page).catch(unlessUnreachable);
    }
  }

  /** @param {number} index */
  #renderRow(index) {
    const item = this.#items.get(index);
    const old = this.#rows.get(index);
    if (!item || old?.item === item) return;
    if (old && JSON.stringify(old.item) === JSON.stringify(item)) return void (old.item = item);
    /** @type {HTMLElement} */
    const row = this.#options.render(item, () => this.indexOf(row));
    row.setAttribute("role", "listitem");
    this.#rows.set(index, { element: row, item });
    if (!old) return;
    const focused = [...old.element.children].indexOf(/** @type {Element} */ (document.activeElement));
    old.element.replaceWith(row);
    /** @type {HTMLElement | undefined} */ (row.children[focused])?.focus({ preventScroll: true });
  }

  /** The document's order is that of the Tab key. The row in use stays put, or it would lose its focus. */
  #arrange() {
    let next = this.#body.firstElementChild;
    for (const [, { element: row }] of [...this.#rows].sort(([a], [b]) => a - b)) {
      if (row === next || isInUse(row)) next = row.nextElementSibling;
      else this.#body.insertBefore(row, next);
    }
  }

  /** @param {number} page */
  async #load(page) {
    const generation = this.#generation;
    const start = page * PAGE_LENGTH;
    this.#pages.add(page);
    this.#loads += 1;
    // After a failure the page counts as fetched, until the refresh that a new connection brings.
    const loading = this.#options.load(start, start + PAGE_LENGTH).finally(() => (this.#loads -= 1));
    const { total, items, opensAt } = await loading;
    if (generation === this.#generation) {
      items.forEach((item, offset) => {
        if (this.#holds === 0 || !this.#items.has(start + offset)) this.#items.set(start + offset, item);
      });
      this.#forgetFarFrom(page, total);
      this.#setTotal(total);
      if (opensAt && !this.#hasOpened) this.scrollTo(opensAt);
      this.#hasOpened = true;
    }
    this.#draw();
  }

  /** @param {number} page @param {number} total */
  #forgetFarFrom(page, total) {
    const isFar = (/** @type {number} */ other) => this.#holds === 0 && Math.abs(other - page) > PAGES_KEPT / 2;
    for (const other of this.#pages) if (isFar(other)) this.#pages.delete(other);
    for (const index of this.#items.keys()) {
      if (index >= total || isFar(Math.floor(index / PAGE_LENGTH))) this.#items.delete(index);
    }
  }

  /** @param {number} total */
  #setTotal(total) {
    this.total = total;
    this.#body.setAttribute("role", total > 0 ? "list" : "presentation");
    const { empty } = this.#options;
    if (empty && total === 0) this.element.append(empty);
    else empty?.remove();
    this.#body.style.height = `${this.#layout().height}px`;
  }
}

/**
 * For items that are all at hand.
 * @param {Fields[]} items
 * @param {number} start
 * @param {number} end
 * @returns {Page}
 */
export const pageOf = (items, start, end) => ({ total: items.length, items: items.slice(start, end) });

/** @template Value @param {Map<number, Value>} map @param {number} a @param {number} b */
function swap(map, a, b) {
  const atA = map.get(a);
  const atB = map.get(b);
  for (const [key, value] of /** @type {const} */ ([
    [a, atB],
    [b, atA],
  ])) {
    if (value === undefined) map.delete(key);
    else map.set(key, value);
  }
}
