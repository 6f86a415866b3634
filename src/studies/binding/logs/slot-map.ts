import picomatch from "picomatch";
import { z } from "zod";
import { readJsonFile } from "../../../core/archive/json-records.js";
import { anyJson } from "../../../core/trace/json-schemas.js";
import { parseJson } from "../../../core/trace/parse-json.js";
import type { Trace } from "../../../core/trace/trace.js";
import { dictionary } from "../../../core/trace-format/fields.js";
import { InputError } from "../../../support/errors.js";
import { formatVersion, validate } from "../../../support/validate.js";
import { entityAt, type SlotArguments } from "../slots.js";

const path = z.string().min(1, "expected the name of an argument, or a path such as passengers.0.id");
const entity = anyJson.transform((value) => entityAt(value, [])).pipe(z.string("expected an id: a string or a number"));

const slot = z.strictObject({
  arguments: dictionary(path).refine(
    (tools) => Object.keys(tools).length > 0 && !("" in tools),
    'expected tools and their arguments, such as {"get_user": "user_id"}',
  ),
  derived: z.boolean().optional(),
  goldInTask: path.optional(),
});

const slotFile = z.strictObject({
  version: formatVersion(1),
  description: z.string().optional(),
  slots: dictionary(slot).refine(
    (slots) => Object.values(slots).some(({ derived }) => !derived),
    "expected at least one slot that is not derived",
  ),
  gold: dictionary(dictionary(entity)).optional(),
});

/** How the calls of real logs bind entities, and which entities are right. */
export interface SlotMap {
  source: string;
  arguments: SlotArguments;
  derived: Set<string>;
  /** The file gives gold entities. */
  hasGold: boolean;
  goldOf(trace: Trace): Map<string, string>;
}

export async function readSlotMap(source: string): Promise<SlotMap> {
  const file = validate(slotFile, await readJsonFile(source), source);
  const slots = Object.entries(file.slots);
  const listed = new Map(Object.entries(file.gold ?? {}).map(([key, gold]) => [key, Object.entries(gold)]));
  for (const [key, gold] of listed) {
    const stray = gold.find(([name]) => !Object.hasOwn(file.slots, name));
    if (stray) throw new InputError(`${source}: field "gold.${key}": there is no slot ${JSON.stringify(stray[0])}`);
  }
  const globs = [...listed].flatMap(([key, gold]) =>
    key.includes("*") ? [{ matches: picomatch(key, { dot: true, bash: true }), gold }] : [],
  );
  return {
    source,
    arguments: Object.fromEntries(slots.map(([name, each]) => [name, each.arguments])),
    derived: new Set(slots.flatMap(([name, { derived }]) => (derived ? [name] : []))),
    hasGold: listed.size > 0 || slots.some(([, { goldInTask }]) => goldInTask),
    // Later entries win: an exact id over a glob, and a glob over the task.
    goldOf({ id, task }) {
      const fromTask = slots.flatMap(([name, { goldInTask }]): [string, string][] => {
        const found = goldInTask && entityAt(parseJson(task), goldInTask.split("."));
        return found ? [[name, found]] : [];
      });
      const endings = id.split("/").map((_, index, parts) => parts.slice(-1 - index).join("/"));
      return new Map([
        ...fromTask,
        ...globs.flatMap(({ matches, gold }) => (endings.some((ending) => matches(ending)) ? gold : [])),
        ...endings.flatMap((ending) => listed.get(ending) ?? []),
      ]);
    },
  };
}
