// The MPD protocol over POST api/mpd.

/** @typedef {(string | number)[]} Command */
/** @typedef {[string, string][]} Reply */
/** @typedef {Record<string, string>} Fields */
/**
 * @typedef {object} Manner
 * @property {boolean} [isQuiet] Nobody is asked for a password.
 * @property {number} [patience] In milliseconds, after which the server counts as unreachable.
 * @property {boolean} [isProbe] It is sent even while the server is known to be away.
 * @property {boolean} [isRetry] A password has just been given for it.
 */

/** An ACK. */
export class Refusal extends Error {
  /** @param {string} line @param {Reply[]} earlier The replies to the commands before the one that was refused. */
  constructor(line, earlier) {
    const [, code, message] = /^ACK \[(\d+)@\d+\] \{.*?\} ?(.*)/s.exec(line) ?? ["", "0", ""];
    super(message);
    this.earlier = earlier;
    this.wantsPassword = code === "4" && /have permission|password/.test(message);
    /** Whether it is about a song, a folder, a playlist or a position that does not exist. */
    this.isAboutMissing = code === "2" || code === "50";
  }
}

export class Unreachable extends Error {}

export const connection = {
  /** While it is set, commands fail at once. A frozen server would run them whenever it thaws. */
  isAway: false,
  /** @type {(refusal: Refusal, manner: Manner) => Promise<boolean>} Resolves to whether a retry is worthwhile. */
  logIn: async () => false,
};

/** @param {string | number} text */
export const quote = (text) =>
  `"${String(text)
    .replace(/["\\]/g, "\\$&")
    .replace(/[\r\n]/g, " ")}"`;

/** @param {string} path @param {RequestInit} [options] */
export async function request(path, options) {
  try {
    return await fetch(path, options);
  } catch {
    throw new Unreachable();
  }
}

/** @param {number} milliseconds */
export function timeLimit(milliseconds) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
}

/**
 * Runs the commands as one list, and gives a reply for each.
 * @param {Command[]} commands
 * @param {Manner} [manner]
 * @param {Reply[]} [done] The replies to the first of them, which have run already.
 * @returns {Promise<Reply[]>}
 */
export async function runAll(commands, manner = {}, done = []) {
  if (connection.isAway && !manner.isProbe) throw new Unreachable();
  const lines = commands.slice(done.length).map(([name, ...rest]) => [name, ...rest.map(quote)].join(" "));
  const body = ["command_list_ok_begin", ...lines, "command_list_end"].join("\n");
  const signal = manner.patience ? timeLimit(manner.patience) : undefined;
  const response = await request("api/mpd", { method: "POST", body, signal });
  const text = await response.text().catch(() => "");
  if (!response.ok) throw response.status >= 500 ? new Unreachable() : new Error(text);
  const replies = [...done];
  /** @type {Reply} */
  let reply = [];
  for (const line of text.split("\n")) {
    if (line === "OK") return replies;
    if (line.startsWith("ACK ")) {
      const refusal = new Refusal(line, replies);
      if (!refusal.wantsPassword || !(await connection.logIn(refusal, manner))) throw refusal;
      return runAll(commands, { ...manner, isRetry: true }, replies);
    }
    if (line === "list_OK") {
      replies.push(reply);
      reply = [];
    } else {
      const colon = line.indexOf(": ");
      reply.push([line.slice(0, colon), line.slice(colon + 2)]);
    }
  }
  throw new Unreachable();
}

/** @param {Command} command */
export const run = async (...command) => (await runAll([command]))[0];

/**
 * As `runAll`, but a command about something that does not exist is passed over, and has no reply.
 * @param {Command[]} commands
 * @param {Manner} [manner]
 * @returns {Promise<(Reply | undefined)[]>}
 */
export async function runEach(commands, manner) {
  /** @type {(Reply | undefined)[]} */
  const replies = [];
  while (replies.length < commands.length) {
    try {
      replies.push(...(await runAll(commands.slice(replies.length), manner)));
    } catch (error) {
      if (!(error instanceof Refusal && error.isAboutMissing)) throw error;
      replies.push(...error.earlier, undefined);
    }
  }
  return replies;
}

/**
 * Turns the refusal of something that does not exist into an empty reply.
 * @param {unknown} error
 * @returns {Reply}
 */
export function orNothing(error) {
  if (error instanceof Refusal && error.isAboutMissing) return [];
  throw error;
}

/** @param {unknown} error */
export function unlessUnreachable(error) {
  if (!(error instanceof Unreachable)) throw error;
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
