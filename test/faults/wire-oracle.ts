/** The protocol's lines, written and read by the TypeScript runner and by the Python host's own module. */
import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { decodeLine, encodeLine } from "../../src/core/environment/protocol.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

const ECHO = `
from samerun_host import wire
inbox = wire.Inbox()
try:
    while True: wire.send({"read": inbox.receive()})
except EOFError: pass`;

const awkward = fc.constantFrom(...'\n\r\0\\"\u2028\u0085\ufeff\ufffd', "\ud800", "x\udfff", "__proto__");
const text = fc.array(fc.oneof(awkward, fc.string({ unit: "binary", maxLength: 4 }))).map((parts) => parts.join(""));
const messages = fc.record(
  { id: fc.maxSafeNat(), output: text, list: fc.array(fc.oneof(text, fc.boolean(), fc.integer()), { maxLength: 3 }) },
  { noNullPrototype: true },
);

/** Bytes put in, taken out or replaced. None of them ends the line. */
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.uint8Array({ maxLength: 2 })), { maxLength: 2 });

/**
 * Both sides read a whole line as what was sent, and a damaged one as that or as nothing. What Python writes back is
 * read the same. Gives the number of lines that both refused.
 */
export function compareWire(count: number, seed: number): number {
  const sent = fc.sample(fc.tuple(messages, edits), { numRuns: count, seed }).map(([message, changes]) => {
    const whole = Buffer.from(encodeLine(message).trimEnd());
    const line = changes.reduce((bytes, [place, cut, added]) => {
      const at = place % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, at), added.filter((byte) => byte !== 10), bytes.subarray(at + cut)]);
    }, whole);
    return { message, line, intact: line.equals(whole) };
  });
  const folder = tempFolder({ requests: Buffer.concat(sent.flatMap(({ line }) => [line, Buffer.from("\n")])) });
  const files = [openSync(join(folder, "requests"), "r"), openSync(join(folder, "replies"), "w")];
  const cwd = join(projectRoot, "src/replay/python");
  execFileSync("python3", ["-B", "-c", ECHO], { cwd, stdio: ["ignore", "ignore", "pipe", ...files] });
  files.forEach(closeSync);
  const replies = readFileSync(join(folder, "replies"), "utf8").trimEnd().split("\n").map(decodeLine);
  expect(replies).toHaveLength(count);
  return sent.filter(({ message, line, intact }, index) => {
    const readings = [decodeLine(line.toString()), replies[index].read ?? undefined];
    for (const read of readings) if (intact || read !== undefined) expect(read).toEqual(message);
    return readings.every((read) => read === undefined);
  }).length;
}
