// The tab bar of a phone, and the sidebar of a wide screen.
import { onChange } from "../../news.js";
import { link, openTab, whereabouts } from "../../router.js";
import { element } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { SHELVES } from "../library/shelves.js";

/** @param {import("../library/shelves.js").Entry} entry */
function tab({ name, label, symbol }) {
  const control = element("a", { href: link(name) }, icon(symbol), label);
  control.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openTab(name);
  });
  onChange(["screen"], () => {
    const { section, tab } = whereabouts();
    control.setAttribute("aria-current", name === section || name === tab ? "page" : "false");
  });
  return control;
}

export function navigation() {
  const home = { name: "home", label: "Home", symbol: "home" };
  const library = { name: "library", label: "Library", symbol: "library" };
  const search = { name: "search", label: "Search", symbol: "search" };
  const settings = { name: "settings", label: "Settings", symbol: "settings" };
  const brand = element("div.brand", {}, element("img", { src: "icon.svg", alt: "" }), "Nightjar");
  const shelves = element("div.shelves", {}, element("h2", {}, "Library"), ...SHELVES.map(tab));
  onChange(["screen"], () => (document.body.dataset.screen = whereabouts().screen));
  return [
    element("nav.tabs", { "aria-label": "Tabs" }, tab(home), tab(library), tab(search)),
    element("nav.sidebar", { "aria-label": "Sidebar" }, brand, tab(home), tab(search), shelves, tab(settings)),
  ];
}
