import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";

const SHOP = `
export class Environment {
  orders = [];
  constructor(task, settings) { this.currency = settings.currency ?? "EUR"; }
  async call(tool, { seconds }) {
    if (tool === "wait") await new Promise((done) => setTimeout(done, seconds * 1000));
    if (tool === "order") this.orders.push(this.orders.length);
    return tool === "currency" ? this.currency : "ok";
  }
  state() { return { orders: this.orders }; }
  verdict() { return { success: this.orders.length > 0 }; }
}`;

export const good = (id: string) =>
  chat(
    id,
    [
      ["order", "ok"],
      ["look", "ok"],
    ],
    { verdict: { success: true } },
  );
export const bad = (id: string) =>
  chat(
    id,
    [
      ["look", "sold out"],
      ["look", "ok"],
    ],
    { verdict: { success: false } },
  );
export const ungraded = (id: string) => chat(id, [["order", "ok"]]);

/** The flags that replay against the shop once. */
export const SHOP_FLAGS = ["--env", "shop.mjs", "--control", "N", "--repeat", "1", ...sandboxFlags];

/** A folder with the shop and `files`, of which a list stands for JSON Lines. */
export function shopWith(files: Record<string, object[] | string>): string {
  const texts = Object.entries(files).map(([name, rows]) => [name, typeof rows === "string" ? rows : jsonLines(rows)]);
  return tempFolder({ "shop.mjs": SHOP, ...Object.fromEntries(texts) });
}
