import Database from "better-sqlite3";

export class Environment {
  private db = new Database(":memory:");

  constructor() {
    this.db.exec("create table members (id text, name text, joined text, renews text, frozen int, fee int)");
  }

  call(tool: string, args: { name?: string; member?: string }) {
    switch (tool) {
      case "join":
        return this.db
          .prepare(
            `insert into members values (
               'M' || lower(hex(randomblob(4))), ?,
               strftime('%Y-%m-%dT%H:%M:%fZ', 'now'), date('now', '+90 days'), 0, 39
             ) returning id, joined, renews`,
          )
          .get(args.name);
      case "freeze":
        this.db.prepare("update members set frozen = 1 where id = ?").run(args.member);
        return `Membership ${args.member} is frozen`;
      case "prize":
        return this.db.prepare("select name as winner from members order by random() limit 1").get();
      default:
        return this.db.prepare("select id, name, frozen from members order by rowid").all();
    }
  }

  state() {
    return { members: this.db.prepare("select * from members").all() };
  }
}
