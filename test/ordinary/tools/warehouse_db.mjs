import Database from "better-sqlite3";

export class Environment {
  constructor() {
    this.db = new Database("warehouse.sqlite");
    this.db.exec(`CREATE TABLE lots (
      lot TEXT PRIMARY KEY DEFAULT (hex(randomblob(6))),
      item TEXT,
      qty INTEGER,
      bin INTEGER DEFAULT (abs(random() % 50) + 1),
      reorder_at INTEGER DEFAULT 10,
      received TEXT DEFAULT CURRENT_TIMESTAMP
    )`);
  }

  call(tool, args) {
    if (tool === "receive") {
      return this.db
        .prepare("INSERT INTO lots (item, qty) VALUES (@item, @qty) RETURNING lot, bin, received")
        .get(args);
    }
    if (tool === "pick") {
      const { changes } = this.db.prepare("UPDATE lots SET qty = qty - @qty WHERE lot = @lot").run(args);
      return changes ? "picked" : "unknown lot";
    }
    return this.db.prepare("SELECT lot, item, qty FROM lots ORDER BY item").all();
  }

  close() {
    this.db.close();
  }
}
