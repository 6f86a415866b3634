/** The versions of an environment's data that a setting chooses between. Trying them installs nothing. */
import type { Environments } from "../../../audit/environments.js";
import type { Trace } from "../../../core/trace/trace.js";
import { shellCommand } from "../../../support/text.js";
import type { History, Version } from "./history.js";

export function settingHistories(environments: Environments, trace: Trace): History[] {
  return Object.entries(environments.providerFor(trace)?.versionSettings ?? {}).flatMap(([key, values]) => {
    const versions = values.map((value): Version => {
      const [label, settings] = [`${key}=${value}`, { [key]: value }];
      const resolve = (each: Trace) => environments.specFor({ ...each, settings: { ...each.settings, ...settings } });
      return { label, settings, resolve, remedy: `Audit with ${shellCommand(["--set", label])}` };
    });
    const current = values.indexOf(String(trace.settings[key] ?? values[0]));
    return current < 0 ? [] : [{ cause: "environment-version", versions, current, mostTries: values.length }];
  });
}
