import { mergeShards } from "../../audit/merge.js";
import { inheritedChoices, keepChoices, reportOptions } from "../../report/options.js";
import type { MergeFlags } from "../commands/merge.js";
import { EXIT } from "../exit-codes.js";
import { presentAudit } from "./present-audit.js";

export async function merge(folders: string[], { out = "audit", json }: MergeFlags): Promise<number> {
  const merged = mergeShards(folders, out);
  try {
    const reporting = await reportOptions(inheritedChoices(folders));
    keepChoices(merged, reporting);
    await presentAudit(merged, reporting, { json, quiet: false });
    return EXIT.done;
  } finally {
    merged.close();
  }
}
