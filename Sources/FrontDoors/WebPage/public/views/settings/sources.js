import { follow } from "../../news.js";
import { go, goInstead, link } from "../../router.js";
import { fields, records, run, runAll, unlessUnreachable } from "../../server/protocol.js";
import { emblem } from "../../ui/covers.js";
import { confirm, sheet } from "../../ui/dialogs.js";
import { button, caption, element, fill, notice, pressable } from "../../ui/dom.js";
import { explain } from "../../ui/explain.js";
import { toggle } from "../../ui/fields.js";
import { counted, joined, moment } from "../../ui/format.js";
import { screen } from "../../ui/screen.js";
import { toast } from "../../ui/toast.js";

/** @typedef {import("../../server/protocol.js").Fields} Fields */

/** @type {Record<string, string>} */
const STATES = { online: "Online", scanning: "Scanning", offline: "Unreachable" };
const SKIPPED_SHOWN = 200;
/** In milliseconds. */
const POLL = { scanning: 300, resting: 2000 };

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
    {},
    element(
      "div.skipped",
      {},
      ...files.slice(0, SKIPPED_SHOWN).map((file) => caption(file.skipped, explain(file.reason))),
    ),
    rest,
  );
}

/** @param {Fields} source */
function describeCopies(source) {
  if (!source.offline_files) return "So that its music still plays while this disk or share is away.";
  return joined(
    `${counted(source.offline_files, "file")} copied`,
    source.offline_missing !== "0" && `${source.offline_missing} to go`,
    source.offline_error,
  );
}

/**
 * Its controls stay while a scan changes the rest, so that they lose neither a tap nor the focus.
 * @param {string} name
 * @param {string[]} names Of all sources.
 */
function card(name, names) {
  const remove = async () => {
    const note = "Its songs leave the library. The files stay where they are.";
    if (await confirm(`Remove ${name}?`, note, "Remove")) await run("unmount", name);
  };
  const keepCopy = (/** @type {boolean} */ isOn) => run("sourceset", name, "keep_offline", isOn ? "yes" : "no");
  const subject = element("div.subject");
  const facts = element("p");
  const complaint = element("p.complaint");
  const skipped = pressable("button.link", () => showSkipped(name, names));
  const copySwitch = element("div");
  const copies = element("p");
  const removeButton = button("Remove", remove);
  const buttons = element(
    "div.buttons",
    {},
    element("a.pill", { href: link("pick", { source: name }) }, "Choose music"),
    button("Rescan", () => run("update", name)),
    removeButton,
  );

  /** @param {Fields} source */
  const show = (source) => {
    fill(subject, [source.path, source.state], () => [
      emblem("folder", name),
      caption(sourceTitle(name), source.path),
      element(`span.state.${source.state}`, {}, STATES[source.state]),
    ]);
    const scanned = source.last_scan ? `Scanned ${moment(source.last_scan)}` : "Not scanned yet";
    facts.textContent = joined(counted(source.songs, "song"), scanned);
    complaint.textContent = source.reason ? explain(source.reason) : "";
    skipped.hidden = source.skipped === "0";
    fill(skipped, source.skipped, () => [`${counted(source.skipped, "file")} skipped`]);
    const keepsCopy = source.keep_offline === "yes";
    fill(copySwitch, keepsCopy, () => [toggle("Keep a copy on the server", keepsCopy, keepCopy)]);
    copies.textContent = describeCopies(source);
    removeButton.hidden = source.origin !== "mount";
  };
  const parts = [subject, facts, complaint, skipped, copySwitch, copies, buttons];
  return { article: element("article.card", { "aria-label": sourceTitle(name) }, ...parts), show };
}

/** @param {string | undefined} failure */
async function goToLibrary(failure) {
  const { songs } = fields(await run("stats"));
  toast(failure ?? (songs === "0" ? "No music was found there." : `Your library has ${counted(songs, "song")}`));
  if (songs === "0" || failure) goInstead("sources");
  else goInstead("albums");
}

/**
 * With `then`, it moves on to the library when the scan is over.
 * @param {import("../../router.js").Visit} visit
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
  const bar = element("progress", { "aria-label": "Scan" });
  const step = element("p");
  const cards = element("div.cards");
  const cancel = async () => {
    await run("importcancel");
    goInstead("sources");
  };
  const progress = element(
    "div.card.importing",
    { hidden: true },
    element("div.subject", {}, element("h2", {}, "Scanning"), button("Cancel", cancel)),
    bar,
    step,
  );
  welcome.classList.add("welcome");
  welcome.hidden = true;

  /** @type {ReturnType<typeof card>[]} */
  let drawn = [];
  let timer = 0;
  const update = async () => {
    if (signal.aborted || document.hidden) return;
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
    const names = all.map(({ source }) => source);
    fill(cards, names, () => {
      drawn = names.map((name) => card(name, names));
      return drawn.map(({ article }) => article);
    });
    all.forEach((source, index) => drawn[index].show(source));
    clearTimeout(timer);
    // No event tells of progress, or of a disk that was unplugged.
    timer = setTimeout(() => update().catch(unlessUnreachable), job ? POLL.scanning : POLL.resting);
    if (!job && parameters.then) await goToLibrary(error);
  };
  follow(["update", "mount", "database"], update, signal);
  return screen({ title: "Sources", controls: [addButton] }, welcome, progress, cards);
}
