/** The testbed's world. It runs in an environment host, so it imports little. */
import { databaseImage, SqliteWorld } from "../../../replay/sqlite/index.js";
import { ACTION_TOOLS, ARRIVAL_TOOL, type Entity, KINDS, type Kind, LOOKUP_TOOL } from "./domains.js";

export type TestbedTask = {
  entities: Entity[];
  /** The actions that the workflow asks for. Only the oracle reads them. */
  goal: { tool: string; entity: string }[];
};

function tableOf(kind: Kind): string {
  const columns = [...ACTION_TOOLS.values()].filter((tool) => tool.kind === kind).map(({ column }) => `${column} TEXT`);
  return `CREATE TABLE ${kind} (id TEXT PRIMARY KEY, name TEXT, metadata TEXT, ${columns.join(", ")}) WITHOUT ROWID;`;
}

const EMPTY = databaseImage({ sql: KINDS.map(tableOf).join("\n") });

export class Environment {
  private readonly world = new SqliteWorld({ office: EMPTY });
  private readonly office = this.world.database("office");
  private request = "{}";

  constructor(private readonly task: TestbedTask) {
    this.office.transaction(() => task.entities.map((entity) => this.add(entity)))();
  }

  call(tool: string, toolArguments: Record<string, unknown>): unknown {
    this.request = JSON.stringify({ tool, arguments: toolArguments });
    return this.world.step(() => {
      if (tool === ARRIVAL_TOOL) return this.add(toolArguments as Entity);
      if (tool === LOOKUP_TOOL) return this.lookUp(toolArguments);
      const action = ACTION_TOOLS.get(tool);
      if (!action) throw new Error(`there is no tool ${JSON.stringify(tool)}`);
      const id = String(toolArguments[action.kind]);
      const update = this.office.prepare(`UPDATE ${action.kind} SET ${action.column} = ? WHERE id = ?`);
      const { changes } = update.run(String(toolArguments.value), id);
      if (changes === 0) throw new Error(`there is no ${action.kind} ${JSON.stringify(id)}`);
      return { updated: id, [action.column]: toolArguments.value };
    });
  }

  stepDetails() {
    return { requests: [{ request: this.request }] };
  }

  snapshot() {
    return this.world.snapshot();
  }

  /** The verdict depends on the rows, not on the calls, and changes nothing. */
  verdict() {
    const changed = [...ACTION_TOOLS.values()].flatMap(({ name, kind, column }) => {
      const ids = this.office.prepare(`SELECT id FROM ${kind} WHERE ${column} IS NOT NULL`).pluck().all();
      return ids.map((id) => `${name} on ${id}`);
    });
    const wanted = this.task.goal.map(({ tool, entity }) => `${tool} on ${entity}`);
    const tests = [
      ...wanted.map((name) => ({ name, passed: changed.includes(name) })),
      { name: "nothing else changed", passed: changed.every((name) => wanted.includes(name)) },
    ];
    return { success: tests.every(({ passed }) => passed), tests };
  }

  close(): void {
    this.world.close();
  }

  private add({ id, type, name, metadata }: Entity) {
    if (!KINDS.includes(type)) throw new Error(`there is no kind of entity ${JSON.stringify(type)}`);
    const insert = this.office.prepare(`INSERT INTO ${type} (id, name, metadata) VALUES (?, ?, ?)`);
    insert.run(id, name, JSON.stringify(metadata));
    return { added: id };
  }

  private lookUp(toolArguments: Record<string, unknown>): unknown[] {
    const kind = KINDS.find((each) => toolArguments[each] !== undefined);
    if (!kind) return KINDS.flatMap((each) => this.office.prepare(`SELECT id, name FROM ${each} ORDER BY id`).all());
    return this.office.prepare(`SELECT id, name FROM ${kind} WHERE id = ?`).all(String(toolArguments[kind]));
  }
}
