// Choosing a folder below `source_roots` to become a source.
import { onChange } from "../../news.js";
import { go, link } from "../../router.js";
import { Refusal, records, run } from "../../server/protocol.js";
import { button, caption, element, notice } from "../../ui/dom.js";
import { lastPart } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { linkRow } from "../../ui/rows.js";
import { screen } from "../../ui/screen.js";
import { VirtualList, pageOf } from "../../ui/virtual-list.js";

/**
 * Gives the name of the source at this path, which is made if need be.
 * @param {string} path
 */
async function mount(path) {
  const known = records(await run("sources"), "source").find((source) => source.path === path);
  if (known) return known.source;
  for (let attempt = 1; ; attempt++) {
    const name = (lastPart(path) || "Music") + (attempt > 1 ? ` ${attempt}` : "");
    try {
      await run("mount", name, path, "selected");
      return name;
    } catch (error) {
      if (!(error instanceof Refusal && error.message === "Mount point busy")) throw error;
    }
  }
}

/** @param {import("../../router.js").Visit} visit */
export function addSource({ parameters: { path }, signal }) {
  /** @param {import("../../server/protocol.js").Fields} folder */
  const render = ({ directory }) => {
    const text = caption(lastPart(directory) || directory, !path && directory);
    return linkRow(link("add", { path: directory }), icon("folder"), text);
  };
  const empty = path
    ? notice("folder", "No folders in here", "Use this one, or go back.")
    : notice(
        "folder",
        "No folders to choose from",
        "Name the places of your music in the server's source_roots setting.",
      );
  const retry = button("Try again", () => list.refresh());
  const trouble = notice("folder", "The folders could not be listed", "", retry);
  trouble.hidden = true;
  /** @type {import("../../ui/virtual-list.js").Options["load"]} */
  const load = async (start, end) => {
    try {
      const reply = await run("listroots", ...(path ? [path] : []));
      trouble.hidden = true;
      return pageOf(records(reply, "directory"), start, end);
    } catch (error) {
      trouble.hidden = false;
      throw error;
    }
  };
  const list = new VirtualList({ load, render, empty }, signal);
  onChange(["mount"], () => list.refresh(), signal);
  const use = async () => go("pick", { source: await mount(path) });
  return screen(
    { title: path ? lastPart(path) : "Add a folder" },
    element("p.hint", {}, path ?? "Open the folder that holds your music."),
    list.element,
    trouble,
    path && element("div.bottom", {}, button("Use this folder", use, { isPrimary: true })),
  );
}
