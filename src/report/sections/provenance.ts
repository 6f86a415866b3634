import { basename, resolve } from "node:path";
import { own } from "../../core/contract/compare.js";
import type { Control } from "../../core/control.js";
import type { Limits, Runtime } from "../../core/environment/spec.js";
import { describeRecovered, totalRecovered } from "../../core/environment/tape.js";
import { compareText, listed, plural } from "../../support/text.js";
import { type Block, code, command, heading, list, paragraph, styled, type Text, table } from "../document/document.js";
import type { Report } from "../model/report.js";
import { commandWithout, leftOut, samerun } from "./common.js";

const MOST_INPUTS = 50;
const LEFT_OUT = "Left out: the date, hashes, and the machine, with whether it had a sandbox.";
const short = (hash: string) => code(hash.slice(0, 12));

export function describeControl(control: Control): string {
  if (control.recovers) return "ids, random values and times fitted to each run's log";
  const { seed, reseedEachStep, clock, timezone, hashSeed, entropy } = control;
  const seeding = seed === "declared" ? "the declared seed (else 123)" : `seed ${seed}`;
  return [
    seed === null ? "nothing seeded" : `${seeding}, set ${reseedEachStep ? "before every step" : "once"}`,
    ...(clock === "declared" ? [] : [clock === "pinned" ? "a frozen clock" : `the clock frozen at ${clock}`]),
    ...(timezone === "declared" ? [] : [timezone === "pinned" ? "a pinned time zone" : `time zone ${timezone}`]),
    ...(hashSeed === "repetition" ? [] : [`hash seed ${hashSeed}`]),
    ...(entropy === "seeded" ? ["seeded entropy"] : []),
  ].join(", ");
}

const CONDITIONS: Record<string, string> = {
  C: "when the random seed is reset before every step",
  H: "when the clock, ids and random values are pinned",
  U: "when nothing is seeded",
};

/** What a control changes, to follow "replay". */
export function conditionOf(control: Control): string {
  if (control.recovers) return "with ids, random values and times recovered from the log";
  return own(CONDITIONS, control.name) ?? `with ${describeControl(control)}`;
}

/** A control, and for R how much it recovered in these runs. */
export function describeUse(control: Control, { cases }: Pick<Report, "cases">): string {
  const recovered = totalRecovered(cases.map(({ controls }) => controls[control.name]?.recovered));
  return (
    describeControl(control) +
    (control.recovers ? ` (over all runs, matching or not, ${describeRecovered(recovered)})` : "")
  );
}

/** What the controls' letters stand for. */
export function controlsKey(report: Report): Block {
  return list(
    report.plan.controls.map((control) => styled("dim", `Control ${control.name}: ${describeUse(control, report)}.`)),
  );
}

export function describeLimits({ stepTimeout, attemptTimeout, memoryMib }: Limits): string {
  return `${stepTimeout} s a step, ${attemptTimeout} s and ${memoryMib} MiB an attempt`;
}

/** Such as `python 3.11.7`. */
export function interpreterOf({ versions }: Runtime): string[] {
  return ["python", "node"].flatMap((name) => (versions[name] ? `${name} ${versions[name]}` : []));
}

function runtimeFold(runtime: Runtime): Block {
  const versions = Object.entries(runtime.versions).sort(([left], [right]) => compareText(left, right));
  const sources = plural(Object.keys(runtime.sources).length, "source");
  return {
    kind: "fold",
    summary: ["Runtime ", code(runtime.name), `, with ${sources} hashed: `, short(runtime.hash)],
    blocks: [paragraph(versions.map((entry) => entry.join(" ")).join(", ") || "No versions are known.")],
  };
}

function inputsFold({ inputs }: Report): Block {
  const rows = inputs.slice(0, MOST_INPUTS).map(({ source, hash }) => [code(source), short(hash)]);
  return {
    kind: "fold",
    summary: plural(inputs.length, "input file"),
    blocks: [
      table(["file", "SHA-256"], rows),
      ...leftOut(inputs.length, MOST_INPUTS, "are not shown; samerun verify checks them all"),
    ],
  };
}

/** With `portable`, only what would be the same on any machine and day. */
export function provenanceSection(report: Report, portable: boolean): Block[] {
  const { plan, listing, attempts, runtimes } = report;
  const where = portable ? "" : `, on Node ${plan.machine.node}, ${plan.machine.platform}, started ${plan.started}`;
  const facts: Text[] = [
    `samerun ${plan.samerun}${where}. Every step was executed again; no model was called.`,
    ...plan.controls.map((control) => `Control ${control.name}: ${describeUse(control, report)}.`),
    `${plural(plan.repeat, "repetition")} of each, ${attempts.stoppedEarly ? "stopping at the first differing output" : "to the last step"}.`,
    ...[...attempts.limits.values()].map((limits) => `Caps: ${describeLimits(limits)}.`),
    `Read ${plural(report.inputs.length, "file")} and skipped ${listing.skippedFiles}; selected ${listing.cases} of ${plural(listing.cases + listing.unselected, "run")}.`,
    ...(portable ? [...new Set(runtimes.map(({ name }) => `Runtime: ${name}.`)), LEFT_OUT] : []),
  ];
  return [
    heading("Provenance"),
    list(facts),
    ...(portable ? [] : [...runtimes.map(runtimeFold), inputsFold(report)]),
    command("Repeat this audit", samerun(...commandWithout(plan, portable ? ["--out", "--jobs"] : []))),
  ];
}

export function titleOf({ plan }: Report): string {
  const names = plan.selection.archives.map((path) =>
    /^[./]/.test(path) ? basename(resolve(plan.cwd, path)) : path.replace(/\/+$/, ""),
  );
  return `Audit of ${listed(names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names)}`;
}
