// The MPD protocol over POST api/mpd.

/** @typedef {(string | number)[]} Command */
/** @typedef {[string, string][]} Reply */
/** @typedef {Record<string, string>} Fields */

/** An ACK. */
export class Refusal extends Error {
  /** @param {string} line */
  constructor(line) {
    const [, code, index, message] = /^ACK \[(\d+)@(\d+)\] \{.*?\} (.*)/s.exec(line) ?? ["", "0", "0", line];
    super(message);
    this.code = Number(code);
    this.index = Number(index);
    this.wantsPassword = this.code === 4 && /have permission|password/.test(message);
  }
}

export class Unreachable extends Error {}

export const credentials = {
  /** @type {(refusal: Refusal, isRetry: boolean) => Promise<boolean>} Resolves to whether a retry is worthwhile. */
  obtain: async () => false,
};

/** @param {string | number} text */
export const quote = (text) =>
  `"${String(text)
    .replace(/["\\]/g, "\\$&")
    .replace(/[\r\n]/g, " ")}"`;

/** @param {string} path @param {string} body @param {AbortSignal} [signal] */
export async function post(path, body, signal) {
  try {
    return await fetch(path, { method: "POST", body, signal });
  } catch {
    throw new Unreachable();
  }
}

/**
 * Runs the commands as one list, and gives a reply for each.
 * @param {Command[]} commands
 * @returns {Promise<Reply[]>}
 */
export async function runAll(commands, isRetry = false) {
  const lines = commands.map(([name, ...rest]) => [name, ...rest.map(quote)].join(" "));
  const response = await post("api/mpd", ["command_list_ok_begin", ...lines, "command_list_end"].join("\n"));
  const text = await response.text().catch(() => "");
  if (!response.ok) throw response.status >= 500 ? new Unreachable() : new Error(text);
  /** @type {Reply[]} */
  const replies = [[]];
  for (const line of text.split("\n")) {
    if (line === "OK") return replies.slice(0, -1);
    if (line.startsWith("ACK ")) {
      const refusal = new Refusal(line);
      if (!refusal.wantsPassword || !(await credentials.obtain(refusal, isRetry))) throw refusal;
      return [...replies.slice(0, -1), ...(await runAll(commands.slice(refusal.index), true))];
    }
    const colon = line.indexOf(": ");
    if (line === "list_OK") replies.push([]);
    else replies[replies.length - 1].push([line.slice(0, colon), line.slice(colon + 2)]);
  }
  throw new Unreachable();
}

/** @param {Command} command */
export const run = async (...command) => (await runAll([command]))[0];

/**
 * For a request that is refused when there is nothing to list.
 * @param {unknown} error
 * @returns {Reply}
 */
export function orNothing(error) {
  if (error instanceof Refusal && [2, 50].includes(error.code)) return [];
  throw error;
}

/**
 * The first value of each key.
 * @param {Reply} reply
 * @returns {Fields}
 */
export const fields = (reply) => Object.fromEntries([...reply].reverse());

/**
 * Cuts a reply into records, each of which starts with one of these keys.
 * A record has the first value of each key, and all its artists as `credits`.
 * @param {Reply} reply
 * @param {string[]} starts
 */
export function records(reply, ...starts) {
  /** @type {Fields[]} */
  const found = [];
  for (const [key, value] of reply) {
    if (starts.includes(key)) found.push({});
    const record = found[found.length - 1];
    if (!record) continue;
    if (key === "Artist") record.credits = "credits" in record ? `${record.credits}, ${value}` : value;
    record[key] ??= value;
  }
  return found;
}

/**
 * A filter for exactly these tag values, which means the same to `find` and `search`.
 * @param {Fields} tags
 */
export function having(tags) {
  const parts = Object.entries(tags).map(([tag, value]) => `(${tag} eq_cs ${quote(value)})`);
  return parts.length > 1 ? `(${parts.join(" AND ")})` : parts[0];
}
