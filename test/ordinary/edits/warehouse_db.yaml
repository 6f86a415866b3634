- name: length-1
  group: wrong
  kind: length
  find: randomblob(6)
  replacement: randomblob(4)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: (hex(randomblob(6)))
  replacement: (lower(hex(randomblob(6))))
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: "% 50) + 1"
  replacement: "% 50) + 51"
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: "% 50)"
  replacement: "% 20)"
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: qty - @qty
  replacement: qty + @qty
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: lot = @lot
  replacement: lot <> @lot
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: BY item
  replacement: BY item DESC
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: DEFAULT 10
  replacement: DEFAULT 100
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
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
  replacement: |2
      close() {
        this.db.close();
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
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: if (tool === "pick") {
  replacement: |-
    this.db.prepare("SELECT random()").get();
        if (tool === "pick") {
