// Asks for the password or the setup code when a command needs one.
import { request } from "../../server/protocol.js";
import { ask } from "../../ui/dialogs.js";

/** Kept while the page is open, because a restart of the server voids its cookie. */
let password = "";
/** @type {Promise<boolean> | undefined} One question serves all the commands that wait. */
let asking;

/**
 * Gives the complaint, if there is one.
 * @param {string} attempt
 */
async function tryPassword(attempt) {
  if (!(await request("api/login", { method: "POST", body: attempt })).ok) return "That is not right. Try again.";
  password = attempt;
  return "";
}

/** @param {Error} refusal */
async function askForPassword(refusal) {
  const question = refusal.message.includes("setup code")
    ? { title: "Enter the setup code", label: "Setup code", note: "Nightjar prints it in its log when it starts." }
    : { title: "Enter the password", label: "Password", note: "The server's owner has set one for this." };
  return (await ask({ ...question, verb: "Continue", isSecret: true, check: tryPassword })) !== null;
}

/** @type {typeof import("../../server/protocol.js").connection.logIn} */
export async function logIn(refusal, { isQuiet, isRetry }) {
  // A second refusal means that the known password does not grant enough.
  if (password && !isRetry && !(await tryPassword(password))) return true;
  return !isQuiet && (asking ??= askForPassword(refusal).finally(() => (asking = undefined)));
}
