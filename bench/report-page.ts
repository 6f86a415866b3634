import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { CONTROLS, conditionsFor } from "../src/core/control.js";
import { StoredAudit } from "../src/core/store/stored-audit.js";
import { emptyEvidence } from "../src/replay/attempt.js";
import { refreshReports } from "../src/report/render.js";
import { sha256 } from "../src/support/hash.js";
import { findProgram } from "../src/support/programs.js";
import { inRounds, outFolder, scratch } from "./measure.js";

const CASES = 10_000;
const STEPS = 10;

/** 500 characters that no other output shares, which is as hard to compress as real text gets. */
const outputOf = (seed: string) =>
  Array.from({ length: 7 }, (_, line) => sha256(`${seed} ${line}`).replace(/.{8}/g, "$& ")).join("\n");

/** Stored without replaying. Every third run differs under N. */
function largeAudit(): StoredAudit {
  const controls = [CONTROLS.N, CONTROLS.C];
  const audit = StoredAudit.create(outFolder(), {
    ...{ samerun: "0", started: "", cwd: scratch, command: ["audit", "runs"], machine: { node: "", platform: "" } },
    ...{ selection: { archives: ["runs"] }, environment: {}, controls, repeat: 2, execution: {} },
  });
  for (let index = 0; index < CASES; index++) {
    const family = `suite/task_${index % 300}`;
    const id = `benchmark/model-${index % 29}/${family}/${index}`;
    const outputs = Array.from({ length: STEPS }, (_, step) => outputOf(`${index} ${step}`));
    const steps = outputs.map((text, step) => ({
      action: { kind: "call", tool: `tool_${step}`, arguments: `{"id":${index}}` } as const,
      output: { text },
    }));
    audit.addCase({ id, source: "runs", family, task: "{}", settings: {}, steps, archived: {} });
    for (const control of controls) {
      const differing = control.name === "N" && index % 3 === 0 ? index % STEPS : -1;
      const printed = outputs.map((output, step) => ({ output: step === differing ? `${output} more` : output }));
      const evidence = { ...emptyEvidence(conditionsFor(control, {}, 1)), start: {}, steps: printed };
      for (const repetition of [1, 2]) audit.addAttempt(id, { control: control.name, repetition, evidence });
    }
  }
  audit.freeze({ cases: CASES, unselected: 0, skippedFiles: 0, unreadable: [], warnings: [], hints: [] });
  return audit;
}

async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** The size of report.html for 10,000 cases, and how soon it answers in Chromium. */
export async function reportPage(): Promise<void> {
  const executablePath = findProgram("chromium");
  if (!executablePath) throw new Error("this benchmark needs chromium");
  const audit = largeAudit();
  const before = process.cpuUsage();
  await refreshReports(audit).finally(() => audit.close());
  const { user, system } = process.cpuUsage(before);
  const path = join(audit.folder, "report.html");
  const browser = await chromium.launch({ executablePath });
  await inRounds(`report.html for ${CASES} cases of ${STEPS} steps`, async () => {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const listed = await secondsFor(async () => {
      await page.goto(pathToFileURL(path).href);
      await page.locator("#case-table a").first().waitFor();
    });
    const { metrics } = await session.send("Performance.getMetrics");
    const opened = await secondsFor(async () => {
      await page.getByRole("searchbox").fill("/9999");
      await page.locator("#case-table a").first().click();
      await page.locator("#step-1").waitFor();
    });
    await page.close();
    return {
      MB: statSync(path).size / 1e6,
      "CPU seconds to judge and write": (user + system) / 1e6,
      "seconds until the list shows": listed,
      "  the page's own CPU seconds in that": metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN,
      "seconds to find and open a case": opened,
    };
  }).finally(() => browser.close());
}
