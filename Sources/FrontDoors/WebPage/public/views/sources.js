import { go, goInstead, link } from "../router.js";
import { fields, records, run, runAll } from "../server/protocol.js";
import { follow } from "../server/state.js";
import { toggle } from "../ui/controls.js";
import { confirm, sheet } from "../ui/dialogs.js";
import { button, element, header, notice, pressable, screen } from "../ui/dom.js";
import { counted, joined, moment } from "../ui/format.js";
import { caption, emblem } from "../ui/rows.js";
import { toast } from "../ui/toast.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */

/** @type {Record<string, string>} */
const STATES = { online: "Online", scanning: "Scanning", offline: "Offline" };
const SKIPPED_SHOWN = 200;

/**
 * The `music_directory` has no name.
 * @param {string} source
 */
export const sourceTitle = (source) => source || "Music folder";

/** @param {string} name @param {string[]} others */
async function showSkipped(name, others) {
  const isOwn = (/** @type {Fields} */ { skipped }) =>
    name ? skipped.startsWith(`${name}/`) : !others.some((other) => skipped.startsWith(`${other}/`));
  const files = records(await run("importstatus"), "skipped").filter(isOwn);
  const rest = files.length > SKIPPED_SHOWN && element("p", {}, `And ${files.length - SKIPPED_SHOWN} more.`);
  sheet(
    "Skipped files",
    element("div.skipped", {}, ...files.slice(0, SKIPPED_SHOWN).map((file) => caption(file.skipped, file.reason))),
    rest,
  );
}

/** @param {Fields} source @param {string[]} names Of all sources. */
function card(source, names) {
  const name = source.source;
  const remove = async () => {
    const note = "Its songs leave the library. The files stay where they are.";
    if (await confirm(`Remove ${name}?`, note, "Remove")) await run("unmount", name);
  };
  const copies =
    source.offline_files &&
    joined(
      `${counted(source.offline_files, "file")} copied`,
      source.offline_missing !== "0" && `${source.offline_missing} to go`,
      source.offline_error,
    );
  return element(
    "article.card",
    { "aria-label": sourceTitle(name) },
    element(
      "header",
      {},
      emblem("folder", name),
      caption(sourceTitle(name), source.path),
      element(`span.state.${source.state}`, {}, STATES[source.state]),
    ),
    element(
      "p",
      {},
      joined(
        counted(source.songs, "song"),
        source.last_scan ? `Scanned ${moment(source.last_scan)}` : "Not scanned yet",
      ),
    ),
    source.reason && element("p.complaint", {}, source.reason),
    source.skipped !== "0" &&
      pressable("button.link", () => showSkipped(name, names), `${counted(source.skipped, "file")} skipped`),
    toggle("Keep offline", source.keep_offline === "yes", (isOn) =>
      run("sourceset", name, "keep_offline", isOn ? "yes" : "no"),
    ),
    copies && element("p", {}, copies),
    element(
      "div.buttons",
      {},
      source.import === "selected" && element("a.pill", { href: link("pick", { source: name }) }, "Choose music"),
      button("Rescan", () => run("update", name)),
      source.origin === "mount" && button("Remove", remove),
    ),
  );
}

/** @param {string | undefined} failure */
async function goToLibrary(failure) {
  const { songs, albums } = fields(await run("stats"));
  toast(failure ?? (songs === "0" ? "No music was found there." : `Your library has ${counted(songs, "song")}`));
  if (songs === "0" || failure) goInstead("sources");
  else goInstead(albums === "0" ? "songs" : "albums");
}

/**
 * With `then`, it moves on to the library when the scan is over.
 * @param {import("../router.js").Visit} visit
 */
export function sources({ parameters, signal }) {
  const add = () => go("add");
  const addButton = button("Add", add, { symbol: "plus" });
  const welcome = notice(
    "note",
    "Bring in your music",
    "Choose a folder on this server. Your files stay where they are, and are never changed.",
    button("Add a folder", add, { symbol: "plus", isPrimary: true }),
  );
  const bar = element("progress", { "aria-label": "Import" });
  const step = element("p");
  const cards = element("div.cards");
  const cancel = async () => {
    await run("importcancel");
    goInstead("sources");
  };
  const progress = element(
    "div.card.importing",
    { hidden: true },
    element("header", {}, element("h2", {}, "Importing"), button("Cancel", cancel)),
    bar,
    step,
  );
  welcome.classList.add("welcome");
  welcome.hidden = true;

  let timer = 0;
  let shown = "";
  const update = async () => {
    const [status, reply] = await runAll([["importstatus"], ["sources"]]);
    if (signal.aborted) return;
    const { updating_db: job, phase, files_done: done, files_total: total, error } = fields(status);
    const all = records(reply, "source");
    progress.hidden = !job;
    welcome.hidden = Boolean(job) || all.some(({ songs }) => songs !== "0");
    addButton.hidden = !welcome.hidden;
    if (phase === "reading" && Number(total) > 0) bar.setAttribute("value", String(Number(done) / Number(total)));
    else bar.removeAttribute("value");
    step.textContent =
      phase === "reading"
        ? `${Number(done).toLocaleString()} of ${counted(total, "file")}`
        : "Looking through the folders…";
    if (shown !== JSON.stringify(all))
      cards.replaceChildren(
        ...all.map((source) =>
          card(
            source,
            all.map((other) => other.source),
          ),
        ),
      );
    shown = JSON.stringify(all);
    clearTimeout(timer);
    // No event tells of progress.
    if (job || all.some((source) => Number(source.offline_missing) > 0)) timer = setTimeout(update, job ? 300 : 2000);
    if (!job && parameters.then) await goToLibrary(error);
  };
  follow(["update", "mount", "database"], update, signal);
  return screen(header("Sources", addButton), welcome, progress, cards);
}
