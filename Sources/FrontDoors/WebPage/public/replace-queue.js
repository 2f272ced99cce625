// Other people may have built the queue, so it is never lost without a way back or a question.
import { Refusal, fields, records, run, runAll } from "./server/protocol.js";
import { confirm } from "./ui/dialogs.js";
import { counted } from "./ui/format.js";
import { isOfferingUndo, toast } from "./ui/toast.js";

/** @typedef {import("./server/protocol.js").Command} Command */
/** @typedef {import("./server/protocol.js").Fields} Fields */
/** @typedef {{status: Fields, entries: Fields[]}} Snapshot */

const UNDO_LIMIT = 2000;
/** @type {Snapshot | undefined} */
let undoable;

/**
 * The new songs go in before the old ones go out, so a failure leaves the queue as it was.
 * @param {string} message
 * @param {Command} [enqueue] Left out to clear the queue.
 * @param {(start: number) => Promise<Command[]>} [begin] Gives what is to follow, told where the new songs are so far.
 */
export async function replaceQueue(message, enqueue, begin) {
  const known = Number(fields(await run("status")).playlistlength);
  const isLong = known > UNDO_LIMIT;
  if (isLong && !(await confirm("Discard the queue?", `It has ${counted(known, "song")}.`, "Discard"))) return;
  const [before, old, , after] = await runAll([
    ["status"],
    ["playlistinfo", `0:${UNDO_LIMIT}`],
    enqueue ?? ["ping"],
    ["status"],
  ]);
  const status = fields(before);
  const length = Number(status.playlistlength);
  if (enqueue && Number(fields(after).playlistlength) === length) throw new Error("There is nothing to play in there.");
  const removal = length > 0 ? [["delete", `0:${length}`]] : [];
  await runAll([...removal, ...((await begin?.(length)) ?? [])]);

  // After two taps in a row, Undo goes back to before the first.
  if (!isOfferingUndo()) undoable = length > 0 && !isLong ? { status, entries: records(old, "file") } : undefined;
  const snapshot = undoable;
  if (snapshot) toast(message, () => restore(snapshot));
}

/** @param {Snapshot} snapshot */
async function restore({ status, entries }) {
  const kept = [...entries];
  await run("clear");
  for (let done = 0; done < kept.length; ) {
    try {
      await runAll(kept.slice(done).map((entry) => ["add", entry.file]));
      break;
    } catch (error) {
      if (!(error instanceof Refusal) || error.wantsPassword) throw error;
      done += error.index;
      kept.splice(done, 1);
    }
  }
  const added = records(await run("playlistinfo"), "file");
  /** @type {Command[]} */
  const commands = kept.flatMap(({ file, Name }, position) =>
    Name && file.includes("://") && added[position]?.file === file
      ? [["addtagid", added[position].Id, "Name", Name]]
      : [],
  );
  const current = kept.findIndex((entry) => entry.Id === status.songid);
  if (status.state !== "stop" && current >= 0) {
    commands.push(status.duration ? ["seek", current, status.elapsed] : ["play", current]);
    if (status.state === "pause") commands.push(["pause", 1]);
  }
  await runAll(commands);
  if (kept.length < entries.length)
    toast(`${counted(entries.length - kept.length, "song")} could not be brought back.`);
}
