import { type Problems, readArchives } from "../../audit/read-archives.js";
import type { Trace } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";

/** What `read` makes of each run in the archives. A run that it refuses is listed as unreadable, and costs only itself. */
export async function* eachTrace<Result>(
  archives: readonly string[],
  problems: Problems,
  read: (trace: Trace) => Result,
): AsyncGenerator<Result> {
  for await (const trace of readArchives(archives, { problems })) {
    try {
      yield read(trace);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.unreadable.push({ source: trace.source, message: `run ${trace.id}: ${error.message}` });
    }
  }
}
