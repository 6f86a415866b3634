// A small shop, and a project around it in which the gate is run as a user would.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";

export const SHOP = `import random, sqlite3, time, uuid
from datetime import date, timedelta

class Environment:
    def __init__(self, task):
        self.db = sqlite3.connect("shop.db", isolation_level=None)
        self.db.execute("CREATE TABLE orders (id, total)")
        self.db.execute("INSERT INTO orders VALUES (1, 10), (2, 25)")

    def total(self, order):
        return self.db.execute("SELECT total FROM orders WHERE id = ?", (order,)).fetchone()[0]

    def ship(self, order):
        label = str(uuid.uuid4())
        return {"label": label, "fee": 5, "due": str(date.today() + timedelta(days=21))}

    def refund(self, order):
        return {"refunded": self.total(order)}

    def archive(self, order):
        self.db.execute("DELETE FROM orders WHERE id = ?", (order,))
        return "archived"

    def unused(self):
        return "never called"

    def call(self, tool, arguments):
        return getattr(self, tool)(**arguments)
`;

type Call = [tool: string, args: object, output?: string];

export function chat(id: string, calls: Call[]) {
  const messages = calls.flatMap(([name, args, output = "from another database"], at) => [
    {
      role: "assistant",
      tool_calls: [{ id: `c${at}`, type: "function", function: { name, arguments: JSON.stringify(args) } }],
    },
    { role: "tool", tool_call_id: `c${at}`, content: output },
  ]);
  return { id, messages: [{ role: "user", content: "Hello" }, ...messages] };
}

/** None of these outputs is what the shop prints, as with logs from production. */
export const RUNS = [1, 2].map((order) =>
  chat(`run-${order}`, [
    ["ship", { order }],
    ["refund", { order }],
    ["archive", { order }],
  ]),
);

export class Project {
  readonly folder: string;

  constructor(
    source = SHOP,
    runs: object[] = RUNS,
    private readonly file = "shop.py",
  ) {
    this.folder = tempFolder({ [file]: source, "runs/log.jsonl": jsonLines(runs) });
  }

  read(name = "samerun-baseline.json"): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  write(name: string, text: string): this {
    writeFileSync(join(this.folder, name), text);
    return this;
  }

  edit(find: string, replacement: string): this {
    const source = this.read(this.file);
    if (!source.includes(find)) throw new Error(`${this.file} has no ${find}`);
    return this.write(this.file, source.replace(find, replacement));
  }

  check(...flags: string[]) {
    return samerun(["check", "runs", "--env", this.file, "--jobs", "1", ...flags], {
      cwd: this.folder,
      env: { SAMERUN_CACHE: tempFolder() },
    });
  }

  async withBaseline(): Promise<this> {
    const { code, stdout, stderr } = await this.check("--update");
    if (code !== 0) throw new Error(`check --update exited ${code}:\n${stdout}${stderr}`);
    return this;
  }

  git(...args: string[]): string {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.folder, encoding: "utf8" });
  }

  committed(): this {
    for (const command of ["init -q -b main", "add -A", "commit -qm Start"]) this.git(...command.split(" "));
    return this;
  }
}
