import { StoredAudit } from "../../core/store/stored-audit.js";
import { renderReport } from "../../report/formats/index.js";
import { keptChoices, reportOptions } from "../../report/options.js";
import type { ReportFlags } from "../commands/report.js";
import { EXIT } from "../exit-codes.js";
import { print } from "../print.js";
import { choicesOf } from "../report-options.js";

export async function report(reference: string, flags: ReportFlags): Promise<number> {
  const audit = StoredAudit.open(reference);
  try {
    const options = await reportOptions(choicesOf(flags, keptChoices(audit)));
    await print(
      await renderReport(audit, flags.format, { ...options, portable: flags.portable, unknown: flags.unknown }),
    );
    return EXIT.done;
  } finally {
    audit.close();
  }
}
