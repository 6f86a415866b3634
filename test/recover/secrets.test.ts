// Secrets that a tool draws and never prints, and that the user gives back.
import { join } from "node:path";
import { expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { auditRuns, type Call, chatLog, outputsUnder, pythonTools } from "./support.js";

const SESSION = "e4d2870c-fae2-4bfa-aafc-7a08c89b1d95";
const login = (send: string, code: string, answer = `welcome, session ${SESSION}`): Call[] => [
  [send, {}, "sent"],
  ["verify", { code }, answer],
];

const SPELLINGS = {
  from_least: ["str(random.randint(100000, 999999))", "483920"],
  padded: ['f"{secrets.randbelow(10**6):06d}"', "003920"],
  digits: ['"".join(random.choices("0123456789", k=6))', "407715"],
  letters: ['"".join(secrets.choice("ABCDEFGHJKMNPQRSTUVWXYZ23456789") for _ in range(8))', "K7QM23ZD"],
  hex: ["secrets.token_hex(8)", "5be1a07c93d2f468"],
  link: ["secrets.token_urlsafe(12)", "Zk3-q9_Lw0aB7xYc"],
  uuid: ["str(uuid.uuid4())", "3b8e51c2-7d04-4f6a-9c1e-52a7d0b94e13"],
};
const sender = (code: string) => `self.keep("code", ${code}) and "sent"`;
const TOOLS = {
  ...Object.fromEntries(Object.entries(SPELLINGS).map(([name, [code]]) => [name, sender(code)])),
  verify: 'f"welcome, session {uuid.uuid4()}" if a["code"] == self.kept["code"] else "wrong code"',
  show: 'self.keep("code", str(random.randint(100000, 999999))) and f"your code is {random.randint(100000, 999999)}"',
};

it("recovers each usual spelling, and what is drawn once the secret is accepted", async () => {
  const runs = Object.fromEntries(Object.entries(SPELLINGS).map(([name, [, code]]) => [name, login(name, code)]));
  const audit = await auditRuns(pythonTools(TOOLS), runs, "--control", "R", "--repeat", "1");
  expect(outputsUnder(audit)).toEqual(Object.fromEntries(Object.keys(runs).map((name) => [name, "match"])));
});

it("finds a difference where no draw could be the secret, or the log's code was printed", async () => {
  const runs: Record<string, Call[]> = {
    "too long": login("from_least", "4839201"),
    "too low": login("from_least", "003920"),
    reworded: login("from_least", "483920", `hello, session ${SESSION}`),
    printed: [["show", {}, "your code is 483920"], ...login("", "483920").slice(1)],
  };
  const audit = await auditRuns(pythonTools(TOOLS), runs, "--control", "R", "--repeat", "1");
  expect(Object.values(outputsUnder(audit))).toEqual(Array(4).fill("difference"));
});

it("recovers a code from Math.random", async () => {
  const tools = `export class Environment {
    call(tool, { code }) {
      if (tool === "verify") return code === this.code ? "welcome" : "wrong code";
      this.code = String(Math.floor(100000 + Math.random() * 900000));
      return "sent";
    }
  }`;
  const folder = tempFolder({ "tools.mjs": tools, "runs.jsonl": chatLog({ run: login("send", "483920", "welcome") }) });
  const audit = await auditJson([join(folder, "runs.jsonl"), "--env", join(folder, "tools.mjs"), "--control", "R"]);
  expect(outputsUnder(audit)).toEqual({ run: "match" });
});
