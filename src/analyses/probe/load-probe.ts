import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { readJsonFile } from "../../core/archive/json-records.js";
import { own } from "../../core/contract/compare.js";
import { InputError } from "../../support/errors.js";
import { packagePath } from "../../support/package.js";
import { isPath, located } from "../../support/paths.js";
import { validate } from "../../support/validate.js";
import { type ProbeFile, type Program, probeFile, type Side } from "./schema.js";

/** What the user may say in place of the probe's file. */
export interface Overrides {
  /** One for both sides, or one for each. */
  controls?: string[];
  contract?: string;
  at?: number;
  budget?: number;
  seed?: number;
}

const side = (control: string, repetitionOffset = 0): Side => ({ control, repetitionOffset, do: [] });

const DEFAULTS: Program = {
  qualify: { contract: "primary", equalRows: true },
  at: "end",
  sides: [side("N"), side("C")],
  setup: [],
  arms: [{ name: "as restored", do: [] }],
  continuation: [],
};

/** A probe file, with the user's overrides. */
export class Probe {
  constructor(
    readonly file: ProbeFile,
    private readonly folder: string,
    readonly overrides: Overrides,
  ) {}

  /** What it runs on an environment; undefined if it has no continuation for that one. */
  programFor(environment: string | undefined): Program | undefined {
    const { kind, environments } = this.file;
    const program = { ...DEFAULTS, ...this.file, ...own(environments, environment ?? "") } as Program;
    const { qualify, at, sides, setup, arms, continuation } = program;
    if (kind === "continuation" && continuation.length === 0) return undefined;
    return {
      qualify: { ...qualify, contract: this.overrides.contract ?? located(this.folder, qualify.contract) },
      at: this.overrides.at ?? at,
      sides: this.sidesFrom(sides),
      setup,
      arms,
      continuation,
    };
  }

  /** The controls under which a case must meet the program's contract. */
  controlsOf(program: Program): string[] {
    if (this.file.kind !== "export") return program.sides.map(({ control }) => control);
    return this.overrides.controls ?? (this.file.controls ?? ["C"]).map((name) => located(this.folder, name));
  }

  whyUnfit(environment: string | undefined): string {
    const which = environment === undefined ? "runs that name no environment" : environment;
    return `the probe has a continuation for ${Object.keys(this.file.environments).join(" and ")}, but none for ${which}`;
  }

  private sidesFrom([first, second]: Program["sides"]): Program["sides"] {
    const [left, right = left] = this.overrides.controls ?? [];
    if (!left || !right) {
      return [first, second].map((each) => ({
        ...each,
        control: located(this.folder, each.control),
      })) as Program["sides"];
    }
    // Sides that do nothing of their own were told apart by their controls, or by their repetitions.
    if (first.do.length + second.do.length === 0) return [side(left), side(right, left === right ? 1 : 0)];
    return [
      { ...first, control: left },
      { ...second, control: right },
    ];
  }
}

/** A shipped probe by its name, or the user's by the path of its file. */
export async function loadProbe(nameOrPath: string, overrides: Overrides = {}): Promise<Probe> {
  const shipped = readdirSync(packagePath("probes")).map((file) => basename(file, ".json"));
  if (!isPath(nameOrPath) && !shipped.includes(nameOrPath)) {
    throw new InputError(`there is no probe "${nameOrPath}". Use ${shipped.join(", ")}, or the path of a JSON file.`);
  }
  const path = isPath(nameOrPath) ? nameOrPath : packagePath("probes", `${nameOrPath}.json`);
  const file = validate(probeFile, await readJsonFile(path), path);
  if (file.kind !== "export" && (overrides.controls?.length ?? 0) > 2) {
    throw new InputError(`${file.name} compares two sides, so --control takes one control or two.`);
  }
  const needless = file.kind === "search" ? [] : file.kind === "export" ? ["budget", "seed", "at"] : ["budget", "seed"];
  const given = needless.find((key) => overrides[key as keyof Overrides] !== undefined);
  if (given) throw new InputError(`--${given} does not apply to ${file.name}, a probe of the kind "${file.kind}".`);
  const controls = overrides.controls?.map((name) => located(".", name));
  const contract = overrides.contract && located(".", overrides.contract);
  return new Probe(file, dirname(path), { ...overrides, controls, contract });
}
