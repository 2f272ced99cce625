// Ticking the folders and files of a source that are to be imported, or to leave the library.
import { follow, onChange } from "../../news.js";
import { go, link } from "../../router.js";
import { orNothing, records, run, runAll } from "../../server/protocol.js";
import { confirm } from "../../ui/dialogs.js";
import { button, caption, element, input, notice } from "../../ui/dom.js";
import { searchField } from "../../ui/fields.js";
import { counted, folderOf, joined, lastPart } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { screen } from "../../ui/screen.js";
import { VirtualList, pageOf } from "../../ui/virtual-list.js";
import { sourceTitle } from "./sources.js";

/** @typedef {import("../../server/protocol.js").Fields} Fields */

const MATCH_LIMIT = 1000;
const URIS_PER_COMMAND = 10;
const IMAGE = /\.(png|jpe?g|webp|jxl|avif|gif|bmp|tiff?)$/i;
/** @type {Map<string, Set<string>>} By source. Ticks outlast the walk from one folder to another. */
const ticksBySource = new Map();
onChange(["mount"], async () => {
  const names = ticksBySource.size > 0 ? records(await run("sources"), "source").map(({ source }) => source) : [];
  for (const name of ticksBySource.keys()) if (!names.includes(name)) ticksBySource.delete(name);
});

/** @param {string} uri @param {string} folder */
const isWithin = (uri, folder) => folder === "" || uri === folder || uri.startsWith(`${folder}/`);

/** @param {import("../../server/protocol.js").Reply} reply @returns {Fields[]} */
const entries = (reply) =>
  records(reply, "directory", "file").map(({ directory, file }) => ({
    uri: directory ?? file,
    kind: directory ? "folder" : "note",
  }));

/** @param {string} folder */
async function browse(folder) {
  const [onDisk, inLibrary] = await Promise.all([run("listfiles", folder), run("lsinfo", folder).catch(orNothing)]);
  const imported = new Set(entries(inLibrary).map(({ uri }) => lastPart(uri)));
  return entries(onDisk)
    .filter(({ uri, kind }) => kind === "folder" || !IMAGE.test(uri))
    .sort((a, b) => a.kind.localeCompare(b.kind) || a.uri.localeCompare(b.uri, undefined, { numeric: true }))
    .map(({ uri, kind }) => ({
      uri: folder ? `${folder}/${uri}` : uri,
      kind,
      note: imported.has(uri) ? "In the library" : "",
    }));
}

/**
 * A source's name is part of its paths, so as a further word it keeps other sources' matches from filling the window.
 * @param {string} text
 * @param {string} source
 */
const find = async (text, source) =>
  entries(await run("searchpaths", `${text} ${source}`, "window", `0:${MATCH_LIMIT}`)).filter(({ uri }) =>
    isWithin(uri, source),
  );

/** @param {import("../../router.js").Visit} visit */
export function picker({ parameters: { source = "", folder = source }, signal }) {
  const ticks = ticksBySource.get(source) ?? new Set();
  ticksBySource.set(source, ticks);
  let query = "";
  /** @type {Promise<Fields[]>} */
  let shown = Promise.resolve([]);

  const pick = async (/** @type {"import" | "unimport"} */ command) => {
    const uris = ticks.size > 0 ? [...ticks] : [folder];
    const commands = [];
    while (uris.length > 0) commands.push([command, ...uris.splice(0, URIS_PER_COMMAND)]);
    await runAll(commands);
    ticks.clear();
    go("sources", command === "import" ? { then: "library" } : undefined);
  };
  const unimport = async () => {
    const note = "Their songs leave the library, and come back with their ratings if you import them again.";
    if (await confirm(`Un-import ${counted(ticks.size, "item")}?`, note, "Un-import")) await pick("unimport");
  };
  const importButton = button("", () => pick("import"), { isPrimary: true });
  const unimportButton = button("Un-import", unimport);
  /**
   * What lies in a ticked folder is ticked with it.
   * @param {HTMLInputElement} box
   */
  const paint = (box) => {
    box.disabled = [...ticks].some((ticked) => ticked !== box.value && isWithin(box.value, ticked));
    box.checked = box.disabled || ticks.has(box.value);
    box.indeterminate = !box.checked && [...ticks].some((ticked) => isWithin(ticked, box.value));
  };
  const paintAll = () => {
    list.element.querySelectorAll("input").forEach(paint);
    unimportButton.hidden = ticks.size === 0;
    importButton.disabled = ticks.size === 0 && query !== "";
    const whole = query ? "Tick what to import" : `Import all of ${title}`;
    importButton.textContent = ticks.size > 0 ? `Import ${counted(ticks.size, "item")}` : whole;
  };

  /** @param {Fields} entry */
  const render = ({ uri, kind, note }) => {
    const box = input({ type: "checkbox", value: uri, "aria-label": lastPart(uri) });
    paint(box);
    box.addEventListener("change", () => {
      for (const ticked of ticks) if (isWithin(ticked, uri)) ticks.delete(ticked);
      if (box.checked) ticks.add(uri);
      paintAll();
    });
    const label = element(
      "label.main",
      {},
      box,
      icon(kind),
      caption(lastPart(uri), joined(query && folderOf(uri), note)),
    );
    const open = element(
      "a.round",
      { href: link("pick", { source, folder: uri }), "aria-label": `Open ${lastPart(uri)}` },
      icon("forward"),
    );
    return element("div.row", {}, label, kind === "folder" && open);
  };
  const empty = notice("folder", "Nothing here", "No folder or music file was found.");
  const list = new VirtualList({ load: async (first, end) => pageOf(await shown, first, end), render, empty }, signal);
  const update = () => {
    shown = query ? find(query, source) : browse(folder);
    list.refresh();
  };
  // A new source's paths become searchable while this is on screen.
  follow(["update"], update, signal);

  const title = sourceTitle(lastPart(folder));
  const field = searchField("Search folders and files", "", (text) => {
    query = text;
    update();
    paintAll();
  });
  paintAll();
  return screen(
    { title },
    element("div.search-bar", {}, field),
    list.element,
    element("div.bottom", {}, unimportButton, importButton),
  );
}
