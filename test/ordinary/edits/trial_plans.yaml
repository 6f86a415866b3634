- name: length-1
  group: wrong
  kind: length
  find: range(14)
  replacement: range(12)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: string.ascii_letters
  replacement: string.ascii_lowercase
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: object_id("cus")
  replacement: object_id("usr")
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: '"customer": sub["customer"]'
  replacement: '"customer": sub["id"]'
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: '"customer": object_id("cus")'
  replacement: '"customer": next((s["customer"] for s in self.subscriptions.values()), object_id("cus"))'
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.subscriptions[arguments["subscription"]]
  replacement: self.subscriptions[next(iter(self.subscriptions))]
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "2900"
  replacement: "29000"
  contradictedBy: [run-1, run-2, run-3]
- name: lone-date-1
  group: gate-only
  kind: lone-date
  find: = 14 * 24
  replacement: = 7 * 24
- name: lone-date-2
  group: gate-only
  kind: lone-date
  find: 24 * 3600
  replacement: 24 * 60
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: "2900"
  replacement: 2900 + secrets.randbelow(2) * 100
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: 14 * 24 * 3600
  replacement: 2 * 7 * 86400
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: sub = {
  replacement: |-
    time.time()
                sub = {
