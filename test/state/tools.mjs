/** Tools whose behaviour is a table: what each run prints, stores and is graded. */
import { readFileSync } from "node:fs";
import { LEAVES, ORDINARY, REFUSED, WRAPPERS } from "./values.mjs";

const BEHAVIOUR = JSON.parse(readFileSync(new URL("behaviour.json", import.meta.url), "utf8"));

export class Environment {
  tables = { rows: [] };

  constructor(task) {
    this.behaviour = BEHAVIOUR[task.run] ?? {};
  }

  call(tool, args) {
    const { leaf, number, wrappers, output, raises } = this.behaviour;
    if (tool === "names")
      return { leaves: Object.keys(LEAVES), wrappers: Object.keys(WRAPPERS), refused: Object.keys(REFUSED) };
    if (tool === "ordinary") {
      const tables = Object.entries(ORDINARY).flatMap(([kind, all]) =>
        all.map((each, at) => [`${kind} ${at}`, [each]]),
      );
      this.tables = Object.fromEntries(tables);
    }
    if (tool === "refused") this.tables.rows.push(REFUSED[args.name]());
    if (tool === "store")
      this.tables.rows.push(wrappers.reduce((value, name) => WRAPPERS[name](value), LEAVES[leaf](number)));
    if (tool === "print" && raises) throw new RangeError(JSON.stringify(output));
    return tool === "print" ? output : "ok";
  }

  state() {
    return this.tables;
  }

  verdict() {
    return this.behaviour.verdict ?? { success: true };
  }
}
