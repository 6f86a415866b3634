import { z } from "zod";
import { readJsonFile } from "../core/archive/json-records.js";
import { CHECK_NAMES } from "../core/contract/checks.js";
import type { Contract } from "../core/contract/judge.js";
import { InputError } from "../support/errors.js";
import { packagePath } from "../support/package.js";
import { isPath } from "../support/paths.js";
import { formatVersion, validate } from "../support/validate.js";

/** Strictest first. */
const SHIPPED = [
  "complete",
  "public-state",
  "primary",
  "materialized",
  "exception-normalized",
  "coding",
  "observable",
  "endpoint",
  "output",
  "exit-codes",
  "patch",
  "verdict",
  "repeatable",
];

/** Shipped too, but on the ladder only when the user asks for it, since its masks suit only a shell's outputs. */
const ON_REQUEST = ["output-masked"];

const name = z.string().regex(/^[a-z][\w.-]*$/i, "expected a short name of letters, digits, - and _");

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "gu"));
  } catch {
    return false;
  }
}

const mask = z
  .strictObject({
    name,
    pattern: z.string().min(1).refine(compiles, "not a valid regular expression").optional(),
    path: z.string().regex(/[^/]/, "expected a path such as emails/*/sent").optional(),
  })
  .refine(({ pattern, path }) => (pattern === undefined) !== (path === undefined), 'give one of "pattern" and "path"')
  .transform(({ name, pattern, path = "" }) => (pattern === undefined ? { name, path } : { name, pattern }));

const contractFile = z.strictObject({
  version: formatVersion(1),
  name,
  description: z.string().optional(),
  checks: z.array(z.enum(CHECK_NAMES)).min(1, "a contract without checks would admit everything"),
  masks: z.array(mask).optional(),
});

async function readContract(path: string): Promise<Contract> {
  const { version: _version, ...contract } = validate(contractFile, await readJsonFile(path), path);
  return contract;
}

/** A shipped contract or a single check by its name, or the user's by the path of its file. */
export async function loadContract(nameOrPath: string): Promise<Contract> {
  const names = [...SHIPPED, ...ON_REQUEST];
  if (names.includes(nameOrPath)) return readContract(packagePath("contracts", `${nameOrPath}.json`));
  const check = CHECK_NAMES.find((each) => each === nameOrPath);
  if (check) return { name: check, checks: [check] };
  if (isPath(nameOrPath)) return readContract(nameOrPath);
  throw new InputError(
    `there is no contract "${nameOrPath}". Use ${names.join(", ")}, a check's name, or the path of a JSON file.`,
  );
}

/** The shipped contracts, strictest first, and then those of `extra` that are the user's own. */
export async function ladderContracts(extra: readonly (string | Contract)[] = []): Promise<Contract[]> {
  const contracts = await Promise.all(SHIPPED.map(loadContract));
  for (const each of extra) {
    const contract = typeof each === "string" ? await loadContract(each) : each;
    const namesake = contracts.find((known) => known.name === contract.name);
    if (!namesake) contracts.push(contract);
    else if (JSON.stringify([namesake.checks, namesake.masks]) !== JSON.stringify([contract.checks, contract.masks])) {
      throw new InputError(`two different contracts are named "${contract.name}". Give yours another "name".`);
    }
  }
  return contracts;
}
