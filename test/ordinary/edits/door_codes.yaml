- name: length-1
  group: wrong
  kind: length
  find: padStart(6
  replacement: padStart(8
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randomInt(0, 1000000)
  replacement: randomInt(0, 500000)
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: randomBytes(12)
  replacement: randomBytes(16)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: '"hex"'
  replacement: '"base64url"'
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: = 15 * 60
  replacement: = 60 * 60
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: splice(index, 1)
  replacement: splice(0, 1)
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: Texted ${this.passes[index].code}
  replacement: Texted ${this.passes[this.passes.length - 1].code}
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: "code: doorCode()"
  replacement: "code: this.passes[0]?.code ?? doorCode()"
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '["lobby"]'
  replacement: '["lobby", "vault"]'
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |
    function doorCode() {
      return String(crypto.randomInt(0, 1000000)).padStart(6, "0");
    }

    function passId() {
      return crypto.randomBytes(12).toString("hex");
    }
  replacement: |
    function passId() {
      return crypto.randomBytes(12).toString("hex");
    }

    function doorCode() {
      return String(crypto.randomInt(0, 1000000)).padStart(6, "0");
    }
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: 'const pass = { id: passId(), guest: args.guest, code: doorCode(), doors: ["lobby"] };'
  replacement: |-
    crypto.randomInt(0, 1000000);
          const pass = { id: passId(), guest: args.guest, code: doorCode(), doors: ["lobby"] };
