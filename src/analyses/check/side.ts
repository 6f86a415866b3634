/** One version of the code, and one run on it. */
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { recoverRun } from "../../audit/recover-case.js";
import type { Evidence } from "../../core/environment/evidence.js";
import type { Conditions } from "../../core/environment/protocol.js";
import type { Session } from "../../core/environment/session.js";
import type { EnvironmentSpec, Limits } from "../../core/environment/spec.js";
import type { Draw, RenamedId } from "../../core/environment/tape.js";
import type { JsonText } from "../../core/trace/json.js";
import type { Trace } from "../../core/trace/trace.js";
import { drawsOf } from "../../recover/draws.js";
import type { Fit } from "../../recover/recover.js";
import type { Script } from "../../replay/attempt.js";
import { quiet } from "../../replay/host-session.js";
import { type ReplayRequest, replayTrace, scriptOf } from "../../replay/replay-trace.js";
import type { Runner } from "../../replay/runner.js";
import { withoutScratchPaths } from "../../replay/scratch.js";
import { isShared, projectRoot } from "../../replay/user/project.js";
import { wrapSession } from "../../replay/wrap-session.js";
import { sha256 } from "../../support/hash.js";
import { type Behaviour, behaviourOf, type Mask } from "./behaviour.js";
import { type Inputs, type SitedDraw, withTimes } from "./inputs.js";

export interface MadeDraw extends SitedDraw, Draw {}

export interface Replay {
  evidence: Evidence;
  behaviour: Behaviour;
  draws: MadeDraw[];
  /** Whether it or its log showed a secret, which its draws may spell. */
  hasSecrets: boolean;
}

/** Gives the mask for what an attempt at a run showed. */
export type MaskMaker = (trace: Trace, evidence?: Evidence) => { mask: Mask; hasSecrets(): boolean };

function keepingOutputs(session: Session, outputs: string[]): Session {
  return wrapSession(session, (send) => send(session), {
    async step(action) {
      const result = await session.step(action);
      outputs.push(result.output);
      return result;
    },
  });
}

export class Side {
  private readonly sourceLines = new Map<string, string[]>();
  private readonly sites = new Map<string, string>();
  private readonly project: string;
  private readonly watchingLines: EnvironmentSpec;

  constructor(
    readonly spec: EnvironmentSpec,
    private readonly runner: Runner,
    private readonly maskFor: MaskMaker,
    private readonly limits?: Partial<Limits>,
  ) {
    this.project = projectRoot(dirname(spec.file), ["package.json", "pyproject.toml"]);
    this.watchingLines = { ...spec, variables: { ...spec.variables, SAMERUN_WATCH_LINES: "1" } };
  }

  /** Searches for the inputs that the log shows. The times of `earlier` inputs stay as they are. */
  recover(trace: Trace, earlier?: Inputs): Promise<Fit> {
    const held = (conditions: Conditions) => (earlier ? withTimes(conditions, earlier) : conditions);
    // The search leaves alone a clock that the run declares.
    const declared = earlier ? { ...trace, settings: { clock: 0, ...trace.settings } } : trace;
    const replay = (request: ReplayRequest) =>
      replayTrace(this.runner, { ...request, trace, conditions: held(request.conditions) });
    return recoverRun({ replay }, { spec: this.spec, trace: declared, limits: this.limits }).then((fit) => ({
      ...fit,
      conditions: held(fit.conditions),
    }));
  }

  async replay(trace: Trace, conditions: Conditions, ids: RenamedId[], repetition = 1): Promise<Replay> {
    const { review, wrap, ...script } = scriptOf(trace, { blameSandbox: true, renaming: { ids } });
    const unrenamed: string[] = [];
    const evidence = await this.runner.attempt(
      // A benchmark's adapter shows all of its state, and so does a host that works on a copy of a folder.
      { spec: this.spec, conditions, repetition, watchFolder: !this.spec.origin && !this.spec.workingCopy },
      {
        ...script,
        snapshotsAfter: new Set([...trace.steps.keys(), trace.steps.length]),
        grade: { decode: false, inPlace: true },
        // A timeout that only the log has, or lacks, is beside the point, since the log is not what is compared.
        review: (result, index, blame) => review?.({ ...result, timedOut: trace.steps[index]?.timedOut }, index, blame),
        wrap: wrap && ((session) => wrap(keepingOutputs(session, unrenamed))),
      },
    );
    const { mask, hasSecrets } = this.maskFor(trace, evidence);
    const ran = [...evidence.steps.keys()].filter((at) => evidence.steps[at]).map((at) => at + 1);
    const ownIds = new Map(ids.map(({ step }) => [step, unrenamed[ran.indexOf(step)]]));
    const behaviour = behaviourOf(evidence, (text) => mask(this.withoutPlaces(text)), ownIds);
    const draws = drawsOf(evidence).map((draw) => ({
      ...draw,
      phase: draw.key.split(" ")[0] ?? "",
      site: this.siteOf(draw.where, evidence.runtime?.hash),
    }));
    return { evidence, behaviour, draws, hasSecrets: hasSecrets() };
  }

  /** The host's account of which source lines a replay runs. It takes an attempt of its own, since watching is slow. */
  async linesRun(trace: Trace, { evidence }: Replay, ids: RenamedId[]): Promise<JsonText | undefined> {
    let answer: Promise<{ value?: JsonText }> | undefined;
    const intervene: Script["intervene"] = (session, step) => {
      if (step <= trace.steps.length) return;
      quiet(session.verdict({ inPlace: true }));
      answer = quiet(session.inspect("lines"));
    };
    const script = { ...scriptOf(trace, { renaming: { ids } }), grade: undefined, review: undefined, intervene };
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
