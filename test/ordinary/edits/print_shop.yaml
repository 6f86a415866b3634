- name: word-1
  group: wrong
  kind: word
  find: BOOT_ID[:4]
  replacement: BOOT_ID[-4:]
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: token_hex(8)
  replacement: token_hex(6)
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randint(20000, 29999)
  replacement: randint(30000, 39999)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: count(1)
  replacement: count(0)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-2
  group: wrong
  kind: amount
  find: "* 8} cents"
  replacement: "* 9} cents"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: del self.jobs[arguments["job"]]
  replacement: del self.jobs[list(self.jobs)[-1]]
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '"tray": 2'
  replacement: '"tray": 1'
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: |-
    BOOT_ID = secrets.token_hex(8)
    STARTED = datetime.now()
  replacement: |-
    STARTED = datetime.now()
    BOOT_ID = secrets.token_hex(8)
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: BOOT_ID = secrets.token_hex(8)
  replacement: |-
    secrets.token_hex(8)
    BOOT_ID = secrets.token_hex(8)
