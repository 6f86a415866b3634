- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: 3 * DAY
  replacement: 5 * DAY
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-2
  group: wrong
  kind: date-beside-start
  find: now + 3
  replacement: now - 3
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: b.id.localeCompare(a.id)
  replacement: a.id.localeCompare(b.id)
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: shipment.id === args
  replacement: shipment.id !== args
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "* 1.5"
  replacement: "* 2"
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: = ulid()
  replacement: = ulid().toLowerCase()
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: = ulid()
  replacement: = this.shipments[0]?.id ?? ulid()
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "insured: 100"
  replacement: "insured: 10"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
        const newestFirst = [...this.shipments].sort((a, b) => b.id.localeCompare(a.id));
        return newestFirst.map((s) => `${s.id}\t${s.to}\t${s.status}`).join("\n");
  replacement: |2-
        const sorted = [...this.shipments].sort((a, b) => b.id.localeCompare(a.id));
        return sorted.map((s) => `${s.id}\t${s.to}\t${s.status}`).join("\n");
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: const id = ulid();
  replacement: |-
    Date.now();
          const id = ulid();
