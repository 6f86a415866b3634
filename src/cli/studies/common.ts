/** What the actions of all studies do alike. */
import type { Endpoint } from "../../record/agent/endpoint.js";
import { renderStudy, writeStudyReports } from "../../studies/shared/render.js";
import type { StudyReport } from "../../studies/shared/study-report.js";
import { InputError } from "../../support/errors.js";
import { exitOnInterrupt, RECORDING_KEPT } from "../actions/interrupt.js";
import { EXIT } from "../exit-codes.js";
import { endpointOf } from "../model-options.js";
import { Progress, tell } from "../progress.js";
import type { StudyFlags } from "./options.js";

/** What a study needs in order to record, from the shared flags. */
export async function prepareRecording(study: string, flags: StudyFlags) {
  if (!flags.model && flags.baseUrl !== undefined) throw new InputError("--base-url needs --model NAME");
  const models: Endpoint[] = await Promise.all((flags.model ?? []).map((name) => endpointOf(name, flags)));
  exitOnInterrupt(RECORDING_KEPT);
  return {
    models,
    out: flags.out ?? `${study}-study`,
    resume: flags.resume,
    jobs: flags.jobs ?? (models.length > 0 ? 1 : 2),
    progress: (total: number) => new Progress(total, "runs"),
  };
}

/** Prints the report, and writes it in every format into `out`, if there is one. Gives the exit code. */
export async function presentStudy(report: StudyReport, flags: StudyFlags, out = flags.out): Promise<number> {
  if (out !== undefined) await writeStudyReports(report, out);
  process.stdout.write(await renderStudy(report, flags.format));
  if (out !== undefined) tell(`Every table and plot: ${out}/report.html`);
  return EXIT.done;
}
