import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, projectRoot, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";

const guide = readFileSync(join(projectRoot, "docs/reference/sqlite-worlds.md"), "utf8");

it.for([
  ["JavaScript", "js", "shop.mjs"],
  ["Python (needs Python)", "python", "shop.py"],
])("the guide's example gives rows and a change stream in %s", async ([, language, file = ""], { skip }) => {
  skip(language === "python" && !hasPython);
  const calls = ["tea", "jam"].map((item) => ({ tool: "order", arguments: { item } }));
  const folder = tempFolder({
    [file]: guide.split(`\`\`\`${language}\n`)[1]?.split("```")[0] ?? "",
    "runs.jsonl": jsonLines([{ id: "two", calls }]),
  });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(projectRoot, join(folder, "node_modules/samerun"));
  const { out, cases } = await auditJson(["runs.jsonl", "--env", file, "--control", "N", ...sandboxFlags], {
    cwd: folder,
  });
  expect(cases[0]?.controls.N?.checks.repeatable).toBe("match");
  const audit = StoredAudit.open(out);
  const snapshot = audit.attempts("runs/two")[1]?.evidence.snapshots.at(-1);
  audit.close();
  expect(snapshot?.tables?.["shop.orders"]?.json).toBe('[{"id":1,"item":"tea"},{"id":2,"item":"jam"}]');
  expect(snapshot?.deltas?.shop).toContain('{"step":2,"table":"orders","op":"insert","row":{"id":2,"item":"jam"}}');
});
