// What this browser's player asks the library. It plays on without an answer, so none of this fails.
import { fields, records, runAll, runEach } from "../server/protocol.js";

/** @typedef {import("../server/protocol.js").Fields} Fields */

const QUIETLY = { isQuiet: true, patience: 10_000 };
const SIMILAR_SONGS = 50;

/**
 * Gives entries their `albumid`.
 * @param {Fields[]} entries
 */
export async function learnAlbums(entries) {
  const unknown = entries.filter(({ albumid }) => albumid === undefined);
  const commands = unknown.map(({ file }) => ["songinfo", file]);
  const replies = await runEach(commands, QUIETLY).catch(() => []);
  replies.forEach((reply, index) => (unknown[index].albumid = fields(reply ?? []).albumid ?? ""));
}

/**
 * Those that were never queued come first, and then the oldest.
 * @param {Fields} song
 * @param {Fields[]} queued
 */
export async function similarTo(song, queued) {
  const [reply] = await runAll([["similarsongs", song.file, SIMILAR_SONGS]], QUIETLY).catch(() => [[]]);
  const lastPlaces = new Map(queued.map(({ file }, place) => [file, place]));
  return records(reply, "file").sort((a, b) => (lastPlaces.get(a.file) ?? -1) - (lastPlaces.get(b.file) ?? -1));
}
