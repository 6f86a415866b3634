- name: alphabet-1
  group: wrong
  kind: alphabet
  find: uuid.v1()
  replacement: uuid.v4()
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: ${2 + Math
  replacement: ${7 + Math
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: random() * 5
  replacement: random() * 2
  contradictedBy: [run-1]
- name: amount-1
  group: wrong
  kind: amount
  find: "0.31"
  replacement: "0.13"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: r.id === reading
  replacement: r.id !== reading
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: uuid.v1()
  replacement: this.readings[0]?.id ?? uuid.v1()
  contradictedBy: [run-1, run-2, run-3]
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
        const used = this.readings.at(-1).kwh - this.readings[0].kwh;
        return { due: (used * TARIFF).toFixed(2), disputed: this.readings.filter((r) => r.disputed).map((r) => r.id) };
  replacement: |2-
        const consumed = this.readings.at(-1).kwh - this.readings[0].kwh;
        return { due: (consumed * TARIFF).toFixed(2), disputed: this.readings.filter((r) => r.disputed).map((r) => r.id) };
- name: comment-1
  group: harmless
  kind: comment
  find: const TARIFF = 0.31;
  replacement: |-
    // Per kilowatt-hour.
    const TARIFF = 0.31;
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: "const entry = { id: uuid.v1(), kwh, at: Math.floor(Date.now() / 1000), disputed: false };"
  replacement: |-
    Date.now();
          const entry = { id: uuid.v1(), kwh, at: Math.floor(Date.now() / 1000), disputed: false };
