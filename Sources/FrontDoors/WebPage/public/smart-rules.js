// The rules of a smart playlist, and the filter that they stand for.
import { quote } from "./server/protocol.js";

/** @typedef {{field: string, test: string, value: string}} Rule */
/** @typedef {{joiner: "AND" | "OR", rules: Rule[]}} Rules */
/**
 * @typedef {object} Field
 * @property {"text" | "number" | "none"} takes
 * @property {Record<string, string>} tests Filters by their labels. A `%` stands for the value.
 * @property {string} [unit]
 * @property {number} [scale] What the server counts for one of those.
 */

/** @param {string} tag @returns {Field} */
const text = (tag) => ({
  takes: "text",
  tests: {
    contains: `(${tag} contains_ci "%")`,
    is: `(${tag} eq_ci "%")`,
    "starts with": `(${tag} starts_with_ci "%")`,
    "does not contain": `(!(${tag} contains_ci "%"))`,
    "is not": `(!(${tag} eq_ci "%"))`,
  },
});

/** @param {string} key @returns {Field} */
const lately = (key) => ({
  takes: "number",
  unit: "days",
  tests: { "in the last": `(${key} "%d")`, "not in the last": `(!(${key} "%d"))` },
});

/** @param {string} key */
const bounded = (key) => ({ "is at least": `(${key} >= "%")`, "is at most": `(${key} <= "%")` });

/** @type {Record<string, Field>} By their labels. */
export const FIELDS = {
  Artist: text("Artist"),
  Album: text("Album"),
  Title: text("Title"),
  Genre: text("Genre"),
  Composer: text("Composer"),
  Path: text("file"),
  Year: { takes: "number", tests: { is: '(Date starts_with "%")', ...bounded("Date") } },
  Rating: { takes: "number", unit: "stars", scale: 2, tests: bounded("sticker:rating") },
  Favourite: { takes: "none", tests: { yes: '(sticker:like == "2")', no: '(sticker:like != "2")' } },
  Plays: { takes: "number", tests: bounded("sticker:playCount") },
  Played: lately("played-since"),
  Added: lately("added-since"),
  Length: { takes: "number", unit: "minutes", scale: 60, tests: bounded("duration") },
  Filter: { takes: "text", tests: { matches: "%" } },
};
const EVERY_SONG = '(file contains "")';

/** @param {Rule} rule */
function filterOfRule({ field, test, value }) {
  if (field === "Filter") return value;
  const { takes, tests, scale = 1 } = FIELDS[field];
  const escaped = takes === "number" ? String(Number(value) * scale) : quote(value).slice(1, -1);
  return tests[test].replace("%", () => escaped);
}

/**
 * A rule that still lacks its value is left out.
 * @param {Rules} rules
 */
export function filterOf({ joiner, rules }) {
  const parts = rules.filter(({ field, value }) => value !== "" || FIELDS[field].takes === "none").map(filterOfRule);
  return parts.length > 1 ? `(${parts.join(` ${joiner} `)})` : (parts[0] ?? EVERY_SONG);
}

/**
 * The rule that this text starts with.
 * @param {string} filter
 * @returns {Rule | undefined}
 */
function leadingRule(filter) {
  const literal = /"((?:[^"\\]|\\.)*)"/.exec(filter)?.[1].replace(/\\(.)/g, "$1") ?? "";
  return Object.entries(FIELDS)
    .filter(([field]) => field !== "Filter")
    .flatMap(([field, { takes, tests, scale = 1 }]) => {
      const value = { text: literal, number: String(parseFloat(literal) / scale), none: "" }[takes];
      return Object.keys(tests).map((test) => ({ field, test, value }));
    })
    .find((rule) => filter.startsWith(filterOfRule(rule)));
}

/**
 * A filter that `filterOf` cannot have made, as from a script, becomes one rule that holds it whole.
 * @param {string} filter
 * @returns {Rules}
 */
export function rulesOf(filter) {
  if (filter === EVERY_SONG) return { joiner: "AND", rules: [] };
  for (const joiner of /** @type {const} */ (["AND", "OR"])) {
    const rules = [];
    let rest = filter.startsWith("((") ? filter.slice(1) : filter;
    for (let rule = leadingRule(rest); rule; rule = leadingRule(rest)) {
      rules.push(rule);
      rest = rest.slice(`${filterOfRule(rule)} ${joiner} `.length);
    }
    if (filterOf({ joiner, rules }) === filter) return { joiner, rules };
  }
  return { joiner: "AND", rules: [{ field: "Filter", test: "matches", value: filter }] };
}
