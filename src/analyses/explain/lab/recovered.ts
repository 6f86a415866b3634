/** What control R's fitter found for one case. Explaining has no search of its own for times, ids, zones or set orders. */
import { recoveredIn, recoverRun } from "../../../audit/recover-case.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import type { StoredCase } from "../../../core/store/stored-audit.js";
import type { Fit } from "../../../recover/recover.js";
import { type ReplayRequest, replayTrace } from "../../../replay/replay-trace.js";
import type { Lab } from "./lab.js";

export class Recovered {
  /** The fit, if the audit stored one or a search has been made since. */
  known?: Fit;

  constructor(
    private readonly lab: Lab,
    private readonly spec: EnvironmentSpec,
    private readonly stored: StoredCase,
    earlier?: Fit,
  ) {
    this.known = stored.attempts.flatMap(({ evidence }) => recoveredIn(evidence) ?? []).at(-1) ?? earlier;
  }

  async fit(): Promise<Fit> {
    this.known ??= await this.search();
    return this.known;
  }

  private async search(): Promise<Fit> {
    const { lab, spec } = this;
    const { trace, attempts } = this.stored;
    const replay = (request: ReplayRequest) =>
      lab.inTurn({ spec, setup: request }, () => replayTrace(lab.replayer.runner, request));
    const fit = await recoverRun({ replay }, { spec, trace, limits: attempts[0]?.limits });
    lab.keep(trace.id, fit, fit.recovery.attempts);
    return fit;
  }
}
