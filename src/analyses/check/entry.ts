/** Turns what was recorded of a run into its entry in the baseline, and back. */
import { createCipheriv, createHash, createHmac } from "node:crypto";
import { z } from "zod";
import type { Primitive } from "../../core/environment/tape.js";
import { isTimezone } from "../../core/trace/time.js";
import type { Action, Trace } from "../../core/trace/trace.js";
import { sha256 } from "../../support/hash.js";
import { damaged, type Entry } from "./baseline-file.js";
import type { Facts, Mask } from "./behaviour.js";
import type { Inputs } from "./inputs.js";
import type { Recorded } from "./record-run.js";

const SEALED = "sealed ";
const DRAW = /^(import|\d+) (bytes:\d+|below:\d+|float|time) (\w+) ([\w.+-]*)$/;

const inputsText = z.strictObject({
  seed: z.int().nullable(),
  reseedEachStep: z.boolean(),
  clock: z.int().nullable(),
  timezone: z.string().refine(isTimezone).nullable(),
  hashSeed: z.uint32(),
  entropySeed: z.int().nullable(),
  draws: z.array(z.string().regex(DRAW)),
  renaming: z.array(z.strictObject({ step: z.int(), id: z.string(), shape: z.string() })).default([]),
});

export const toolOf = (action: Action) => action.tool ?? "(code)";

/** Secrets are masked first, so that none can be guessed from the hash. */
export function hashOfCalls({ steps }: Trace, mask: Mask): string {
  const calls = steps.map(({ action, skip }) => [
    toolOf(action),
    mask(action.kind === "call" ? action.arguments : action.code),
    skip !== undefined,
  ]);
  return sha256(JSON.stringify(calls)).slice(0, 16);
}

/**
 * The draws that made a token spell it, so they are encrypted with a key that only the log gives. The counter starts at
 * a keyed hash of the text, which keeps the result the same each time and shows whether the key was right.
 */
function sealing({ steps }: Trace) {
  const outputs = steps.map(({ output }) => ("text" in output ? output.text : ""));
  const key = createHash("sha256").update(JSON.stringify(outputs)).digest();
  const tagOf = (plain: Buffer) => createHmac("sha256", key).update(plain).digest().subarray(0, 16);
  const crypt = (tag: Buffer, bytes: Buffer) => createCipheriv("aes-256-ctr", key, tag).update(bytes);
  return {
    seal(text: string): string {
      const tag = tagOf(Buffer.from(text));
      return SEALED + Buffer.concat([tag, crypt(tag, Buffer.from(text))]).toString("base64");
    },
    unseal(text: string): string | undefined {
      const bytes = Buffer.from(text.slice(SEALED.length), "base64");
      const plain = bytes.length > 16 ? crypt(bytes.subarray(0, 16), bytes.subarray(16)) : undefined;
      return plain && tagOf(plain).equals(bytes.subarray(0, 16)) ? plain.toString() : undefined;
    },
  };
}

function textOfInputs({ conditions, draws, renaming }: Inputs): string {
  const { seed, reseedEachStep, clock, timezone, hashSeed, entropySeed } = conditions;
  return JSON.stringify({
    ...{ seed, reseedEachStep, clock, timezone, hashSeed, entropySeed },
    draws: draws.map(({ phase, primitive, site, value }) => `${phase} ${primitive} ${site} ${value}`),
    ...(renaming.length > 0 && { renaming }),
  });
}

function inputsFrom(text: string, id: string): Inputs {
  try {
    const { draws, renaming, ...conditions } = inputsText.parse(JSON.parse(text));
    const sited = draws.map((draw) => {
      const [phase = "", primitive, site = "", value = ""] = draw.split(" ");
      return { phase, primitive: primitive as Primitive, site, value };
    });
    return { conditions, draws: sited, renaming };
  } catch {
    throw damaged(`the inputs of ${id} cannot be read`);
  }
}

export function entryOf(trace: Trace, mask: Mask, { inputs, behaviour, hasSecrets }: Recorded): Entry {
  const { phases, end, unfinished } = behaviour;
  const text = textOfInputs(inputs);
  const named = (facts: Facts, at: number): Facts => {
    const action = trace.steps[at - 1]?.action;
    return action ? { tool: toolOf(action), ...facts } : facts;
  };
  return {
    id: trace.id,
    calls: hashOfCalls(trace, mask),
    inputs: hasSecrets ? sealing(trace).seal(text) : text,
    steps: phases.map(named),
    end,
    unfinished: unfinished && mask(unfinished),
  };
}

/** Undefined if the entry was made from another log. */
export function recordedIn(entry: Entry, trace: Trace, mask: Mask): Recorded | undefined {
  const hasSecrets = entry.inputs.startsWith(SEALED);
  const text = hasSecrets ? sealing(trace).unseal(entry.inputs) : entry.inputs;
  if (text === undefined || entry.calls !== hashOfCalls(trace, mask)) return undefined;
  const { id, steps, end, unfinished } = entry;
  if (end && steps.length !== trace.steps.length + 1) throw damaged(`${id} has lost or gained a step`);
  const phases = steps.map(({ tool: _, ...facts }) => facts);
  return { inputs: inputsFrom(text, id), behaviour: { phases, end, unfinished }, hasSecrets };
}
