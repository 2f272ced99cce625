// Builds a smart playlist from rules, and shows its songs meanwhile.
import { checkPlaylistName, play } from "../../actions.js";
import { musicOf } from "../../music.js";
import { follow } from "../../news.js";
import { back, goInstead } from "../../router.js";
import { fields, records, run, runAll } from "../../server/protocol.js";
import { FIELDS, filterOf, rulesOf } from "../../smart-rules.js";
import { button, element, fill, iconButton, input } from "../../ui/dom.js";
import { explain } from "../../ui/explain.js";
import { select } from "../../ui/fields.js";
import { counted } from "../../ui/format.js";
import { songRow } from "../../ui/rows.js";
import { screen } from "../../ui/screen.js";

/** @typedef {import("../../smart-rules.js").Rule} Rule */
/** @typedef {import("../../smart-rules.js").Rules & {sort: string, skipped: number, limit: string}} Draft */

const SONGS_IN_PREVIEW = 50;
/** @type {Record<string, string>} */
const ORDERS = {
  "": "Library order",
  random: "Random",
  "-Added": "Last added",
  "-sticker:lastPlayed": "Last played",
  "-sticker:playCount": "Most played",
  "-sticker:rating": "Highest rated",
  "-Date": "Newest",
  Date: "Oldest",
  Artist: "Artist",
  Title: "Title",
};

/** @param {object} choices */
const labelsOf = (choices) => Object.fromEntries(Object.keys(choices).map((label) => [label, label]));

/** @param {string} field @returns {Rule} */
const newRule = (field) => ({ field, test: Object.keys(FIELDS[field].tests)[0], value: "" });

/**
 * The arguments of `smartsave` and of `find` alike.
 * @param {Draft} draft
 * @param {number} most
 */
function queryOf(draft, most = Infinity) {
  const end = draft.skipped + Math.min(most, draft.limit ? Number(draft.limit) : Infinity);
  const window = end < Infinity || draft.skipped > 0 ? ["window", `${draft.skipped}:${end < Infinity ? end : ""}`] : [];
  return [filterOf(draft), ...(draft.sort ? ["sort", draft.sort] : []), ...window];
}

/** @param {string | undefined} name @returns {Promise<Draft>} */
async function draftOf(name) {
  if (name === undefined) return { joiner: "AND", rules: [newRule("Artist")], sort: "", skipped: 0, limit: "" };
  const { filter = "", sort = "", window = "0:" } = fields(await run("smartinfo", name));
  const [start, end] = window.split(":");
  return { ...rulesOf(filter), sort, skipped: Number(start), limit: end && String(Number(end) - Number(start)) };
}

/** @param {Rule} rule @param {number} number @param {() => void} remove */
function ruleRow(rule, number, remove) {
  const details = element("div.details");
  const drawDetails = () => {
    const { takes, tests, unit } = FIELDS[rule.field];
    const limits = takes === "number" ? { min: 0, step: "any" } : {};
    const box = input({ type: takes, value: rule.value, "aria-label": `Value of rule ${number}`, ...limits });
    box.addEventListener("input", () => (rule.value = box.value.trim()));
    const test = select(`Test of rule ${number}`, labelsOf(tests), rule.test, (chosen) => (rule.test = chosen));
    fill(details, rule.field, () => [test, takes !== "none" && element("span.value", {}, box, unit)]);
  };
  const field = select(`Field of rule ${number}`, labelsOf(FIELDS), rule.field, (chosen) => {
    Object.assign(rule, newRule(chosen));
    drawDetails();
  });
  drawDetails();
  return element("div.rule", {}, field, details, iconButton(`Remove rule ${number}`, "close", remove));
}

/** @param {Draft} draft @param {() => void} didChange */
function editor(draft, didChange) {
  const rows = element("div.rules");
  const setRules = (/** @type {Rule[]} */ rules) => {
    draft.rules = rules;
    const without = (/** @type {Rule} */ rule) => () => setRules(rules.filter((other) => other !== rule));
    rows.replaceChildren(...rules.map((rule, index) => ruleRow(rule, index + 1, without(rule))));
    didChange();
  };
  setRules(draft.rules);
  const joiner = select("Match", { AND: "all rules", OR: "any rule" }, draft.joiner, (chosen) => {
    draft.joiner = chosen === "OR" ? "OR" : "AND";
  });
  const orders = { ...ORDERS, [draft.sort]: ORDERS[draft.sort] ?? draft.sort };
  const order = select("Order", orders, draft.sort, (chosen) => (draft.sort = chosen));
  const limit = input({ type: "number", min: 1, value: draft.limit, placeholder: "All", "aria-label": "Most songs" });
  limit.addEventListener("input", () => (draft.limit = limit.value));
  /** @param {string} label @param {HTMLElement} control */
  const setting = (label, control) => element("div.setting", {}, element("span", {}, label), control);
  const add = button("Add a rule", () => setRules([...draft.rules, newRule("Artist")]), { symbol: "plus" });
  return [
    element("div.card", {}, setting("Match", joiner), rows, element("div.buttons", {}, add)),
    element("div.card", {}, setting("Order", order), setting("Most songs", limit)),
  ];
}

/** @param {() => Draft | undefined} draft */
function preview(draft) {
  const count = element("h2", { "aria-live": "polite" });
  const rows = element("div.plain-rows");
  let latest = 0;
  const update = async () => {
    const [asked, turn] = [draft(), ++latest];
    if (!asked) return;
    try {
      const [totals, found] = await runAll([
        ["count", filterOf(asked)],
        ["find", ...queryOf(asked, SONGS_IN_PREVIEW)],
      ]);
      if (turn !== latest) return;
      const matching = Math.max(0, Number(fields(totals).songs) - asked.skipped);
      const songs = records(found, "file");
      count.textContent = counted(Math.min(matching, Number(asked.limit || Infinity)), "song");
      const music = musicOf("the preview", songs);
      fill(rows, songs, () => songs.map((song, index) => songRow(song, () => play(music, { file: song.file, index }))));
    } catch (error) {
      if (turn !== latest) return;
      count.textContent = "These rules do not work";
      fill(rows, explain(error), () => [element("p.complaint", {}, explain(error))]);
    }
  };
  return { section: element("section.part.preview", {}, count, rows), update };
}

/**
 * With a `name`, it edits that playlist.
 * @param {import("../../router.js").Visit} visit
 */
export function smartPlaylist({ parameters, signal }) {
  const isNew = parameters.name === undefined;
  /** @type {Draft | undefined} */
  let draft;
  const name = input({
    type: "text",
    value: parameters.name,
    required: true,
    "aria-label": "Name",
    placeholder: "Name",
  });
  const complaint = element("p.complaint", { role: "alert" });
  const form = element("form.smart", { id: "smart" }, isNew && name, complaint);
  const { section, update } = preview(() => draft);
  for (const event of ["input", "change"]) form.addEventListener(event, update);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const title = name.value.trim();
    complaint.textContent = isNew ? await checkPlaylistName(title) : "";
    if (complaint.textContent || !draft) return;
    await run("smartsave", parameters.name ?? title, ...queryOf(draft));
    if (isNew) goInstead("playlist", { name: title });
    else back();
  });
  const load = async () => {
    if (draft) return update();
    const found = await draftOf(parameters.name);
    if (!draft) form.append(...editor((draft = found), update));
  };
  follow(["database"], load, signal);
  const save = element("button.pill.primary", { type: "submit", form: "smart" }, "Save");
  const title = parameters.name ?? "New smart playlist";
  return screen({ title, controls: [save] }, element("div.builder", {}, form, section));
}
