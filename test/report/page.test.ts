import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { toHtmlPage } from "../../src/report/html/page.js";
import { sha256 } from "../../src/support/hash.js";
import { findProgram } from "../../src/support/programs.js";
import { tempFolder } from "../helpers/files.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";
import { censored, explained, render, run, storeAudit } from "./audits.js";
import { auditHolding, HOSTILE } from "./hostile.js";

const executablePath = findProgram("chromium") ?? findProgram("chromium-browser") ?? findProgram("google-chrome");

describe.skipIf(!executablePath)("report.html (needs Chromium)", () => {
  let browser: Browser;
  let usual: string;
  const trouble: string[] = [];
  const urlOf = (html: string) => pathToFileURL(join(tempFolder({ "report.html": html }), "report.html")).href;
  const listed = (page: Page) => page.locator("#case-table a").allTextContents();

  async function open(url: string, options = {}): Promise<Page> {
    const page = await browser.newPage({ offline: true, ...options });
    page.setDefaultTimeout(120_000);
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    await page.goto(url);
    return page;
  }

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, timeout: 180_000 });
    const seeded = {
      trace: traceOf(["hello", "code 111 sent"], { id: "mail/2", family: "mail" }),
      replay: (control: string) => evidenceOf(["hello", control === "N" ? "code 222 sent" : "code 111 sent"]),
    };
    const rows = (note: string) => ({ notes: { form: "rows", json: JSON.stringify([{ id: 1, note }]) } });
    const long = (word: string) => `${"a-long-value-".repeat(6)} ${word}`;
    const paid = {
      trace: traceOf(["paid", "one two"], {
        id: "pay/1",
        model: "small",
        assumptions: [{ text: "version 1" }],
        archived: { verdict: { success: true }, states: [{ after: 1, tables: rows(long("before")) }] },
      }),
      replay: () =>
        evidenceOf(["paid", "one\ntwo"], {
          verdict: { success: false },
          snapshots: [{ after: 1, tables: rows(long("after")) }, { after: 2 }],
        }),
    };
    const runs = [run("mail/1", ["a"], ["a"], { family: "mail" }), seeded, paid, censored("pay/2")];
    usual = urlOf(await render(storeAudit(runs, { add: explained("mail/2", { detail: "C restores it." }) }), "html"));
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(trouble.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  it("opens on the answer and the ladder, with unknowns hatched, and saves the chart", async () => {
    const page = await open(usual);
    expect(await page.locator(".counts").first().textContent()).toMatch(
      /1 replays exactly.*1 more replays when.*1 differs.*1 is unknown/,
    );
    expect(await page.locator('#ladder rect[fill="url(#hatch)"]:has(title)').count()).toBeGreaterThan(1);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Save as SVG").first().click(),
    ]);
    const svg = readFileSync(await download.path(), "utf8");
    expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"[\s\S]*<pattern id="hatch"[\s\S]*>unknown</);
    expect(svg).toMatch(/<text[^<>]*>Runs by contract and control</);
  });

  it("filters by outcome, control, contract, cause, family and search, and keeps that in its address", async () => {
    const page = await open(usual);
    const choose = async (choices: Record<string, string>) => {
      for (const [name, value] of Object.entries(choices)) await page.selectOption(`[name=${name}]`, value);
      return listed(page);
    };
    expect(await listed(page)).toEqual(["mail/2", "pay/1", "pay/2", "mail/1"]);
    expect(await choose({ outcome: "difference" })).toEqual(["mail/2", "pay/1"]);
    expect(await choose({ control: "C" })).toEqual(["pay/1"]);
    expect(await listed(await open(page.url()))).toEqual(["pay/1"]);
    expect(await choose({ contract: "repeatable" })).toEqual([]);
    expect(await choose({ outcome: "", cause: "rng" })).toEqual(["mail/2"]);
    expect(await choose({ cause: "", family: "mail" })).toEqual(["mail/1", "mail/2"]);
    await page.getByRole("searchbox").fill("L/1");
    expect(await listed(page)).toEqual(["mail/1"]);
  });

  it("leads from every count to exactly its runs", async () => {
    const page = await open(usual);
    const counts = await page.locator("#overview a").evaluateAll(async (links) => {
      const seen = [];
      for (const { textContent, hash } of links.filter((link) => /^ *\d+( runs?)?$/.test(link.textContent))) {
        if (location.hash !== hash) {
          location.hash = hash;
          await new Promise((done) => addEventListener("hashchange", done, { once: true }));
        }
        const ids = [...document.querySelectorAll("#case-table a")].map((link) => link.textContent);
        seen.push({ name: decodeURIComponent(hash).replaceAll("+", " "), said: Number.parseInt(textContent, 10), ids });
      }
      return seen;
    });
    expect(counts.length).toBeGreaterThan(60);
    expect(counts.filter(({ said, ids }) => said !== ids.length)).toEqual([]);
    const named = (words: string) => counts.find(({ name }) => name.includes(words))?.ids;
    const expected = {
      "only under C": "mail/2",
      rng: "mail/2",
      "cut short": "pay/2",
      assumed: "pay/1",
      "now fail": "pay/1",
    };
    for (const [words, id] of Object.entries(expected)) expect([words, named(words)]).toEqual([words, [id]]);
  });

  it("shows what its address says, after a reload too, and names the open run in its title", async () => {
    const page = await open(`${usual}#outcome=difference&family=none&runs=none`);
    expect(new URL(page.url()).hash).toBe("#outcome=difference");
    await page.locator("#case-table a").first().click();
    await page.locator(".timeline a").first().click();
    await page.reload();
    expect([await page.title(), await page.locator("#position").textContent()]).toEqual([
      "mail/2 · Audit of runs.jsonl",
      "1 of 2",
    ]);
    await page.locator("#back").click();
    await page.locator("#case-table").waitFor();
    expect([await page.title(), await listed(page)]).toEqual(["Audit of runs.jsonl", ["mail/2", "pay/1"]]);
    await page.getByRole("link", { name: "Ladder" }).click();
    await expect.poll(() => listed(page)).toHaveLength(4);
    await page.goBack();
    await expect.poll(() => listed(page)).toHaveLength(2);
  });

  it("names the earliest difference of a run, and marks a line break that only one side has", async () => {
    const page = await open(`${usual}#case=pay%2F1`);
    expect(await page.locator("#case h1 + p").textContent()).toMatch(/first differs in its state, after step 1/);
    const sign = await page.locator("#step-2 ins .break").evaluate((it) => getComputedStyle(it, "::before").content);
    expect(sign).toBe('"↵"');
  });

  it("labels each command, and copies it by keyboard", async () => {
    const page = await open(`${usual}#case=mail%2F2`, { permissions: ["clipboard-read", "clipboard-write"] });
    await page.locator("#case .command", { hasText: "Replay only this run" }).locator("pre").focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.getByText("Copied").waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      "samerun audit runs.jsonl --case mail/2 --out audit-case",
    );
    expect(await page.locator("pre:not(.command *)", { hasText: /^\s*samerun / }).count()).toBe(0);
  });

  it.each([
    { colorScheme: "light", width: 1280 },
    { colorScheme: "dark", width: 390 },
  ])("hides nothing, and passes axe-core's checks, in $colorScheme at $width px", async ({ colorScheme, width }) => {
    const page = await open(usual, { viewport: { width, height: 800 }, colorScheme });
    await page.evaluate(axe.source);
    for (const [hash, shown] of [
      ["#runs", "#case-table"],
      ["#case=pay%2F1", ".values"],
    ]) {
      await page.goto(usual + hash);
      await page.locator(shown).waitFor();
      const problems = await page.evaluate(async () => {
        for (const fold of document.querySelectorAll("details")) fold.open = true;
        const parts = [...document.querySelectorAll("header a, td, pre, button")];
        const beyond = parts.filter((part) => part.getBoundingClientRect().right > innerWidth);
        const { violations } = await window.axe.run({ preload: false });
        return [
          ...beyond.map((part) => part.outerHTML),
          ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        ];
      });
      expect(problems).toEqual([]);
    }
  });

  it("opens a case, moves on and comes back by keyboard", async () => {
    const page = await open(usual);
    await page.keyboard.press("/");
    await page.keyboard.type("mail");
    for (let field = 0; field < 7; field++) await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    expect(await page.locator("#step-2 del").textContent()).toBe("111");
    expect(await page.locator("#step-2 ins").textContent()).toBe("222");
    expect(await page.locator("#case-body").textContent()).toContain("samerun audit runs.jsonl --case mail/2");
    await page.keyboard.press("j");
    await page.getByRole("heading", { name: "mail/1" }).waitFor();
    await page.keyboard.press("Escape");
    await page.locator("#case-table").waitFor();
    expect(await listed(page)).toEqual(["mail/2", "mail/1"]);
  });

  it("follows a link to a step, and says so when a link leads nowhere", async () => {
    const page = await open(`${usual}#case=mail%2F2&step=1`);
    await page.locator("#step-1[open]").waitFor();
    await page.getByRole("link", { name: "Summary" }).click();
    await page.locator("#ladder svg").waitFor();
    await (await open(`${usual}#case=constructor`)).getByText("no such run").waitFor();
  });

  it("fits a narrow screen, and follows and switches the theme", async () => {
    const page = await open(usual, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
    const ground = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(await ground()).toBe("rgb(18, 22, 28)");
    await page.locator("#theme").click();
    expect(await ground()).toBe("rgb(255, 255, 255)");
  });

  it("shows hostile text as text", async () => {
    const page = await open(urlOf(await render(auditHolding(HOSTILE), "html")));
    await page.locator("#case-table a").first().click();
    expect(await page.locator("#step-1").textContent()).toContain("</script><script>window.hacked=1</script><img");
    expect(await page.evaluate(() => [window.hacked, document.images.length])).toEqual([undefined, 0]);
  });

  it("unpacks a case of a large audit, and keeps the keyboard's place in its list", async () => {
    const noise = (id: number) => Array.from({ length: 40 }, (_, line) => sha256(`${id} ${line}`)).join("\n");
    const html = await render(
      storeAudit(Array.from({ length: 200 }, (_, id) => run(`run-${id}`, [noise(id)]))),
      "html",
    );
    expect(html.includes(sha256("7 0"))).toBe(false);
    const page = await open(`${urlOf(html)}#case=run-7`);
    expect(await page.locator("#step-1").textContent()).toContain(noise(7));
    const focused = () => page.evaluate(() => document.activeElement.textContent);
    await page.keyboard.press("Escape");
    await expect.poll(focused).toBe("run-7");
    await page.locator("#more").press("Enter");
    expect(await focused()).toBe("run-15");
  });

  it("draws a document that is no audit", async () => {
    const chart = {
      type: "lines",
      title: "Rate",
      x: "turn",
      y: "%",
      series: [{ label: "a", points: [{ x: 1, y: 2.5 }] }],
    };
    const page = await open(urlOf(await toHtmlPage("A study", [{ kind: "chart", chart }])));
    expect(await page.locator("figure svg").textContent()).toContain("turn");
  });
});
