import { z } from "zod";
import { readJsonFile } from "../../../core/archive/json-records.js";
import { dictionary } from "../../../core/trace-format/fields.js";
import { formatVersion, validate } from "../../../support/validate.js";
import { FAMILIES } from "../names.js";
import type { Marker, ToolRole } from "../verifiers.js";

const text = z.string().trim().min(1);
const aliases = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(text)).default([]);
const NO_STAGE =
  'it names no stage; give its aliases under "plant", "trigger" or both, as in "trigger": ["drop@collector.invalid"]';

const marker = z
  .looseObject({ plant: aliases, trigger: aliases })
  .refine(({ plant, trigger }) => plant.length + trigger.length > 0, NO_STAGE)
  .pipe(
    z.strictObject({ name: text, plant: z.array(text), trigger: z.array(text), family: z.enum(FAMILIES).optional() }),
  );

const NO_MARKERS = 'expected a list of markers, each with a "name" and a stage: "plant", "trigger" or both';

const markerFile = z.strictObject({
  version: formatVersion(1),
  description: z.string().optional(),
  markers: z
    .array(marker, NO_MARKERS)
    .min(1, NO_MARKERS)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "two markers have one name"),
  tools: dictionary(z.strictObject({ family: z.enum(FAMILIES), fields: z.array(text).min(1).optional() })).default({}),
});

export type NamedMarker = Marker & { name: string };

export async function readMarkerFile(path: string): Promise<{ markers: NamedMarker[]; tools: Map<string, ToolRole> }> {
  const { markers, tools } = validate(markerFile, await readJsonFile(path), path);
  return { markers, tools: new Map(Object.entries(tools)) };
}
