- name: length-1
  group: wrong
  kind: length
  find: randomblob(8)
  replacement: randomblob(10)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: (lower(hex
  replacement: (upper(hex
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: WHERE id = ?
  replacement: WHERE id <> ?
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: ORDER BY id
  replacement: ORDER BY id DESC
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: SET pinned = 1
  replacement: SET pinned = 2
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: (lower(hex(randomblob(8))))
  replacement: ('n' || lower(hex(randomblob(8))))
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: DEFAULT CURRENT_TIMESTAMP
  replacement: DEFAULT CURRENT_DATE
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "'yellow'"
  replacement: "'red'"
- name: lone-date-1
  group: gate-only
  kind: lone-date
  find: DEFAULT CURRENT_TIMESTAMP
  replacement: DEFAULT (datetime('now', '+1 day'))
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                    changed = self.db.execute("UPDATE notes SET pinned = 1 WHERE id = ?", (arguments["id"],)).rowcount
                    return f"{changed} note pinned"
  replacement: |2-
                    count = self.db.execute("UPDATE notes SET pinned = 1 WHERE id = ?", (arguments["id"],)).rowcount
                    return f"{count} note pinned"
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: cursor = self.db.execute("INSERT INTO notes (body) VALUES (?)", (arguments["body"],))
  replacement: |-
    self.db.execute("SELECT randomblob(8)").fetchone()
                    cursor = self.db.execute("INSERT INTO notes (body) VALUES (?)", (arguments["body"],))
