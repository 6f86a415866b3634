- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: "lineId: randomUUID()"
  replacement: "lineId: this.lines[0]?.lineId ?? randomUUID()"
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: "lineId: randomUUID()"
  replacement: 'lineId: "6a1f0c3e-92b4-4d57-8e6a-0c7b5d3f2e19"'
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: line.lineId !== args
  replacement: line.lineId === args
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`ORD-"
  replacement: "`INV-"
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: slice(0, 8)
  replacement: slice(0, 6)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: .toUpperCase()
  replacement: .toLowerCase()
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "tea: 450"
  replacement: "tea: 540"
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: ${randomUUID().slice
  replacement: ${this.lines[0].lineId.slice
  contradictedBy: [run-1, run-2, run-3]
- name: time-against-timestamps-1
  group: wrong
  kind: time-against-timestamps
  find: new Date()
  replacement: new Date(Date.now() + 40 * 864e5)
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '"east"'
  replacement: '"west"'
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
      state() {
        return { lines: this.lines, orders: this.orders };
      }

      verdict() {
        return { success: this.orders.length > 0 };
      }
  replacement: |2
      verdict() {
        return { success: this.orders.length > 0 };
      }

      state() {
        return { lines: this.lines, orders: this.orders };
      }
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: "const line = { lineId: randomUUID(), sku: args.sku, cents: PRICES[args.sku] * args.qty };"
  replacement: |-
    randomUUID();
            const line = { lineId: randomUUID(), sku: args.sku, cents: PRICES[args.sku] * args.qty };
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: new Date().toISOString()
  replacement: new Date(Date.now()).toISOString()
