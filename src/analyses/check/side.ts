/** One version of the code, and one run on it. */
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Evidence } from "../../core/environment/evidence.js";
import type { Conditions } from "../../core/environment/protocol.js";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import { type Draw, IMPORT_PHASE, type RenamedId } from "../../core/environment/tape.js";
import type { JsonText } from "../../core/trace/json.js";
import type { Trace } from "../../core/trace/trace.js";
import type { Script } from "../../replay/attempt.js";
import { quiet } from "../../replay/host-session.js";
import { scriptOf } from "../../replay/replay-trace.js";
import type { Runner } from "../../replay/runner.js";
import { withoutScratchPaths } from "../../replay/scratch.js";
import { isShared, projectRoot } from "../../replay/user/project.js";
import { sha256 } from "../../support/hash.js";
import { type Behaviour, behaviourOf, type Mask } from "./behaviour.js";
import type { SitedDraw } from "./inputs.js";

export interface MadeDraw extends SitedDraw, Draw {}

export interface Replay {
  evidence: Evidence;
  behaviour: Behaviour;
  draws: MadeDraw[];
  /** Whether it showed a secret, which its draws may spell. */
  hasSecrets: boolean;
}

/** Gives the mask for what an attempt at a run showed. */
export type MaskMaker = (trace: Trace, evidence?: Evidence) => { mask: Mask; hasMasked(): boolean };

export class Side {
  private readonly sourceLines = new Map<string, string[]>();
  private readonly sites = new Map<string, string>();
  private readonly project: string;
  private readonly watchingLines: EnvironmentSpec;

  constructor(
    readonly spec: EnvironmentSpec,
    private readonly runner: Runner,
    private readonly maskFor: MaskMaker,
  ) {
    this.project = projectRoot(dirname(spec.file), ["package.json", "pyproject.toml"]);
    this.watchingLines = { ...spec, variables: { ...spec.variables, SAMERUN_WATCH_LINES: "1" } };
  }

  attempt(script: Script, conditions: Conditions, repetition = 1): Promise<Evidence> {
    // A benchmark's adapter shows all of its state, and so does a host that works on a copy of a folder.
    const watchFolder = !this.spec.origin && !this.spec.workingCopy;
    const isWhole = script.snapshotsAfter.size > script.actions.length;
    return this.runner.attempt(
      { spec: this.spec, conditions, repetition, watchFolder: watchFolder && isWhole },
      script,
    );
  }

  async replay(trace: Trace, conditions: Conditions, _renaming: RenamedId[], repetition = 1): Promise<Replay> {
    // Whether the log has a timeout is beside the point, since the log is not what the replay is compared with.
    const { review, ...script } = scriptOf(trace, { blameSandbox: true });
    const evidence = await this.attempt(
      {
        ...script,
        snapshotsAfter: new Set([...trace.steps.keys(), trace.steps.length]),
        grade: { decode: false, inPlace: true },
        review: (result, index, blame) => review?.({ ...result, timedOut: trace.steps[index]?.timedOut }, index, blame),
      },
      conditions,
      repetition,
    );
    const { mask, hasMasked } = this.maskFor(trace, evidence);
    const behaviour = behaviourOf(evidence, (text) => mask(this.withoutPlaces(text)));
    return { evidence, behaviour, draws: this.drawsOf(evidence), hasSecrets: hasMasked() };
  }

  /** The host's account of which source lines a replay runs. It takes an attempt of its own, since watching is slow. */
  async linesRun(trace: Trace, { evidence }: Replay): Promise<JsonText | undefined> {
    let answer: Promise<{ value?: JsonText }> | undefined;
    const intervene: Script["intervene"] = (session, step) => {
      if (step <= trace.steps.length) return;
      quiet(session.verdict({ inPlace: true }));
      answer = quiet(session.inspect("lines"));
    };
    const script = { ...scriptOf(trace), grade: undefined, review: undefined, intervene };
    await this.runner.attempt({ spec: this.watchingLines, conditions: evidence.conditions, repetition: 1 }, script);
    return (await answer?.catch(() => undefined))?.value;
  }

  /** A baseline is checked in another folder, and perhaps without the sandbox. */
  private withoutPlaces(text: string): string {
    const placed = withoutScratchPaths(text);
    return isShared(this.project) || !placed.includes(this.project)
      ? placed
      : placed.replaceAll(this.project, "‹project›");
  }

  private drawsOf({ start, steps, runtime }: Evidence): MadeDraw[] {
    const ran = steps.filter((step) => step !== null);
    const phases = [start?.importDraws, start?.draws, ...ran.map(({ draws }) => draws)];
    return phases.flatMap((draws = [], at) =>
      draws.map((draw) => ({
        ...draw,
        phase: at === 0 ? IMPORT_PHASE : String(at - 1),
        site: this.siteOf(draw.where, runtime?.hash),
      })),
    );
  }

  private siteOf(where: string, runtime = ""): string {
    const known = this.sites.get(where);
    if (known !== undefined) return known;
    const [, file = "", line] = /^(?:\.\.\/)*(.*):(\d+)$/.exec(where) ?? [];
    const path = Object.keys(this.runner.runtimes.get(runtime)?.sources ?? {}).find((each) =>
      each.endsWith(`/${file}`),
    );
    if (path && !this.sourceLines.has(path)) this.sourceLines.set(path, readFileSync(path, "utf8").split("\n"));
    const site = sha256(this.sourceLines.get(path ?? "")?.[Number(line) - 1]?.trim() ?? file).slice(0, 4);
    this.sites.set(where, site);
    return site;
  }
}
