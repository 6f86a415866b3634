- name: range-1
  group: wrong
  kind: range
  find: (100000 + abs
  replacement: (1000000 + abs
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: "% 900000"
  replacement: "% 400000"
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: f"+{hours} hours"
  replacement: f"+{hours + 24} hours"
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-2
  group: wrong
  kind: date-beside-start
  find: f"+{hours}
  replacement: f"-{hours}
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: hours * 2.5
  replacement: hours * 3.5
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: where ticket = ?
  replacement: where ticket != ?
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: order by rowid
  replacement: order by rowid desc
  contradictedBy: [run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: 100000 + abs(random()) % 900000
  replacement: "482913"
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "'B2'"
  replacement: "'B3'"
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
        def call(self, tool, arguments):
            if tool == "enter":
                hours = arguments["hours"]
                return self.rows(
                    """insert into stays
                       values (100000 + abs(random()) % 900000, ?, datetime('now'), datetime('now', ?), ?, 'B2')
                       returning ticket, plate, since, until""",
                    arguments["plate"],
                    f"+{hours} hours",
                    hours * 2.5,
                )[0]
            if tool == "leave":
                return self.rows("delete from stays where ticket = ? returning plate, fee", arguments["ticket"])
            return self.rows("select ticket, plate from stays order by rowid")

        def state(self):
            return {"stays": self.rows("select * from stays")}
  replacement: |2
        def state(self):
            return {"stays": self.rows("select * from stays")}

        def call(self, tool, arguments):
            if tool == "enter":
                hours = arguments["hours"]
                return self.rows(
                    """insert into stays
                       values (100000 + abs(random()) % 900000, ?, datetime('now'), datetime('now', ?), ?, 'B2')
                       returning ticket, plate, since, until""",
                    arguments["plate"],
                    f"+{hours} hours",
                    hours * 2.5,
                )[0]
            if tool == "leave":
                return self.rows("delete from stays where ticket = ? returning plate, fee", arguments["ticket"])
            return self.rows("select ticket, plate from stays order by rowid")
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: hours = arguments["hours"]
  replacement: |-
    self.rows("select datetime('now')")
                hours = arguments["hours"]
