// Other people may have built the queue, so it is never lost without a way back.
import { fields, run } from "./server/protocol.js";
import { confirm } from "./ui/dialogs.js";
import { counted } from "./ui/format.js";
import { isOfferingUndo, toast } from "./ui/toast.js";

/** A queue with more songs than this took work to build, so replacing it is confirmed first. */
const LONG_QUEUE = 2000;
/** @type {string | undefined} The server's name for the queue that Undo brings back. */
let undoID;

/**
 * @param {string} message
 * @param {(string | number)[]} music The arguments of `replacequeue`; none to clear the queue.
 */
export async function replaceQueue(message, ...music) {
  const length = Number(fields(await run("status")).playlistlength);
  const isLong = length > LONG_QUEUE;
  if (isLong && !(await confirm("Discard the queue?", `It has ${counted(length, "song")}.`, "Discard"))) return;

  // After two taps in a row, Undo goes back to before the first.
  const earlier = isOfferingUndo() && undoID ? ["undo", undoID] : [];
  const id = fields(await run("replacequeue", ...music, ...earlier)).undo;
  undoID = id;
  if (id) toast(message, () => undo(id));
}

/** @param {string} id */
async function undo(id) {
  const dropped = Number(fields(await run("restorequeue", id)).dropped);
  if (dropped > 0) toast(`${counted(dropped, "song")} could not be brought back.`);
}
