import { join } from "node:path";
import { expect } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";

const CALENDARS = {
  "calendar.mjs": `export class Environment {
    call(tool) {
      return tool === "now" ? new Date().toLocaleDateString() + " " + new Date().getHours() : (1234.5).toLocaleString();
    }
  }`,
  "calendar_tools.py": `
import datetime, locale
class Environment:
    def call(self, tool, arguments):
        locale.setlocale(locale.LC_ALL, "")
        return datetime.datetime.now().strftime("%x %X") if tool == "now" else locale.format_string("%.1f", 1234.5, True)
`,
};
const PRINTED = { "calendar.mjs": ["1/1/2025 0", "1,234.5"], "calendar_tools.py": ["01/01/25 00:00:00", "1234.5"] };

/** Machines whose letter case, order of names, digits and date all differ from those of the C locale in UTC. */
export const MACHINES = [
  { LANG: "tr_TR.UTF-8", LC_ALL: "tr_TR.UTF-8", TZ: "Pacific/Kiritimati" },
  { LANG: "de_DE.ISO-8859-1", LC_ALL: "de_DE.ISO-8859-1", TZ: "America/St_Johns" },
  { LANG: "ar_EG.UTF-8", LC_ALL: "ar_EG.UTF-8", TZ: "Asia/Kathmandu" },
];

/** An environment that prints the time and a number in the local way gives the same text under H on `machine`. */
export async function expectPinned(file: keyof typeof CALENDARS, machine: Record<string, string>): Promise<void> {
  const [now, number] = PRINTED[file];
  const run = chat("a", [
    ["now", now],
    ["number", number],
  ]);
  const folder = tempFolder({ [file]: CALENDARS[file], "runs.jsonl": jsonLines([run]) });
  const flags = ["--env", join(folder, file), "--control", "H", "--repeat", "1", ...sandboxFlags];
  const { cases } = await auditJson([join(folder, "runs.jsonl"), ...flags], { env: machine });
  expect(cases[0]?.controls.H?.checks.output).toBe("match");
}
