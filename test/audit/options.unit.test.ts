import { join } from "node:path";
import { Command } from "commander";
import { expect, it } from "vitest";
import { auditRequestOf } from "../../src/audit/audit.js";
import { readOptionsFile, schemaOf } from "../../src/core/option-schemas.js";
import { ALL_OPTIONS, flagOf, OPTIONS, toArguments, withAbsolutePaths } from "../../src/core/options.js";
import { addOptions, configured } from "../../src/terminal/flags.js";
import { tempFolder } from "../helpers/files.js";

const SAMPLES = { text: "x", texts: ["a,b", "c"], list: ["a", "b"], count: 3, seconds: 1.5, settings: { seed: 7 } };

/** A value for each option of the table, so that a new entry is tested too. */
const every = Object.fromEntries(
  Object.entries(ALL_OPTIONS).map(([name, { kind, flag, choices }]) => [
    name,
    kind === "switch" ? !flag.startsWith("--no-") : (choices?.[0] ?? SAMPLES[kind]),
  ]),
);

const parse = (args: string[]) => addOptions(new Command(), ALL_OPTIONS).parse(args, { from: "user" }).opts();
const fileWith = (options: object) => join(tempFolder({ "samerun.json": JSON.stringify(options) }), "samerun.json");

it.each(Object.keys(every))("%s comes back from its flag, from samerun.json and from a program", async (name) => {
  const options = { [name]: every[name] };
  expect(parse(toArguments(options))).toEqual(options);
  expect(schemaOf(ALL_OPTIONS).parse(options)).toEqual(options);
  const entry = ALL_OPTIONS[name];
  const file = fileWith({ [entry.fileKey ?? flagOf(entry).replace(/^--(no-)?/, "")]: every[name] });
  expect(await readOptionsFile(file)).toEqual({ ...withAbsolutePaths(options, join(file, "..")), settingsByPath: [] });
});

it("hands every option of a stored group to the audit", () => {
  const { selection, environment, execution } = auditRequestOf(["runs"], every);
  const valuesOf = (group: object) => Object.fromEntries(Object.keys(group).map((name) => [name, every[name]]));
  expect(selection).toEqual({ archives: ["runs"], ...valuesOf({ ...OPTIONS.selection, ...OPTIONS.declared }) });
  expect(environment).toEqual(valuesOf(OPTIONS.environment));
  expect(execution).toEqual({ ...valuesOf(OPTIONS.isolation), limits: valuesOf(OPTIONS.limits), stopEarly: true });
});

it("takes paths in samerun.json as relative to it, and leaves names as they are", async () => {
  const file = fileWith({
    env: "shop.py",
    control: "N, mine.json",
    python: "python3",
    plugins: ["./mine.js", "theirs"],
  });
  expect(await readOptionsFile(file)).toMatchObject({
    env: join(file, "../shop.py"),
    controls: ["N", join(file, "../mine.json")],
    python: "python3",
    plugins: [join(file, "../mine.js"), "theirs"],
  });
});

it("lets a flag win over samerun.json only where it is given", async () => {
  const config = fileWith({ sandbox: false, timeout: 5, repeat: 4, set: { seed: 1, clock: "noon" } });
  expect(await configured({ ...parse(["--repeat", "1", "--set", "seed=2"]), config })).toMatchObject({
    sandbox: false,
    stepTimeout: 5,
    repeat: 1,
    settings: { seed: 2, clock: "noon" },
  });
});

it.each([
  [{ timeot: 5 }, /samerun.json: .*"timeot"/],
  [{ timeout: 0 }, /field "timeout"/],
  [{ only: "some" }, /field "only".*"failed"/],
])("refuses %j in samerun.json", async (options, message) => {
  await expect(readOptionsFile(fileWith(options))).rejects.toThrow(message);
});
