- name: check-digit-1
  group: wrong
  kind: check-digit
  find: (10 - (sum
  replacement: (11 - (sum
  contradictedBy: [run-1, run-2, run-3]
- name: check-digit-2
  group: wrong
  kind: check-digit
  find: body + checkDigit(body)
  replacement: body + (checkDigit(body) + 3) % 10
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`20${"
  replacement: "`21${"
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: randomInt(1e9, 1e10)
  replacement: randomInt(1e8, 1e9)
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randomInt(1e9, 1e10)
  replacement: randomInt(1e9, 5e9)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "*= 0.5"
  replacement: "*= 0.75"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: this.products[args.ean];
  replacement: this.products[Object.keys(this.products)[0]];
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "vat: 7 }"
  replacement: "vat: 19 }"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
      const sum = [...digits].reduce((total, digit, i) => total + Number(digit) * (i % 2 ? 3 : 1), 0);
      return (10 - (sum % 10)) % 10;
  replacement: |2-
      const weighted = [...digits].reduce((total, digit, i) => total + Number(digit) * (i % 2 ? 3 : 1), 0);
      return (10 - (weighted % 10)) % 10;
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: const body = `20${randomInt(1e9, 1e10)}`;
  replacement: |-
    randomInt(10);
          const body = `20${randomInt(1e9, 1e10)}`;
