/** One small shop in both languages. It draws a receipt number, and has a tool that never returns. */
export const SHOPS = {
  "shop.py": `
import random

class Environment:
    def __init__(self, task):
        self.owed = task["owed"]
        self.payments = []

    def call(self, tool, arguments):
        while tool == "hang":
            pass
        if tool != "pay":
            raise ValueError(f"no tool {tool}")
        self.payments.append({"amount": arguments["amount"], "receipt": random.randrange(10**9)})
        return self.payments[-1]

    def state(self):
        return {"payments": self.payments}

    def verdict(self):
        paid = sum(row["amount"] for row in self.payments) == self.owed
        return {"success": paid, "tests": {"paid in full": paid}}
`,
  "shop.mjs": `
export class Environment {
  payments = [];
  constructor(task) {
    if (!task.owed) throw new Error("nothing is owed");
    this.owed = task.owed;
  }
  call(tool, { amount }) {
    while (tool === "hang");
    if (tool !== "pay") throw new Error("no tool " + tool);
    this.payments.push({ amount, receipt: Math.floor(Math.random() * 1e9) });
    return this.payments.at(-1);
  }
  state() {
    return { payments: this.payments };
  }
  verdict() {
    const paid = this.payments.reduce((total, row) => total + row.amount, 0) === this.owed;
    return { success: paid, tests: { "paid in full": paid } };
  }
}
`,
};

export const pay = (amount: number) => ({ tool: "pay", arguments: { amount } });
export const task = { owed: 30 };
