- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: +90 days
  replacement: +60 days
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "'M' ||"
  replacement: "'G' ||"
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: randomblob(4)
  replacement: randomblob(5)
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: where id = ?
  replacement: where id != ?
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: by rowid
  replacement: by rowid desc
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: "%M:%fZ"
  replacement: "%M:%SZ"
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: lower(hex(randomblob(4)))
  replacement: "'5c0ffee1'"
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: 0, 39
  replacement: 0, 93
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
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
  replacement: |2
      state() {
        return { members: this.db.prepare("select * from members").all() };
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
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: switch (tool) {
  replacement: |-
    this.db.prepare("select datetime('now')").get();
        switch (tool) {
