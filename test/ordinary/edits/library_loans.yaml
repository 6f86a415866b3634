- name: prefix-1
  group: wrong
  kind: prefix
  find: f"L{random
  replacement: f"B{random
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: :05d}
  replacement: :06d}
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randrange(100000)
  replacement: randrange(50000)
  contradictedBy: [run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.loans.pop(arguments["loan"])
  replacement: self.loans.pop(list(self.loans)[-1])
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: random.randrange(100000)
  replacement: "48213"
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: '"%d.%m.%Y"'
  replacement: '"%d/%m/%Y"'
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: No fine.
  replacement: Fine due.
  contradictedBy: [run-1, run-2, run-3]
- name: lone-date-1
  group: gate-only
  kind: lone-date
  find: LOAN_DAYS = 21
  replacement: LOAN_DAYS = 14
- name: lone-date-2
  group: gate-only
  kind: lone-date
  find: LOAN_DAYS = 21
  replacement: LOAN_DAYS = 22
- name: lone-date-3
  group: gate-only
  kind: lone-date
  find: now() + timedelta
  replacement: now() - timedelta
- name: comment-1
  group: harmless
  kind: comment
  find: LOAN_DAYS = 21
  replacement: |-
    # Three weeks, as the by-laws say.
    LOAN_DAYS = 21
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: loan = f"L{random.randrange(100000):05d}"
  replacement: |-
    datetime.now()
                loan = f"L{random.randrange(100000):05d}"
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: f"L{random.randrange(100000):05d}"
  replacement: f"L{random.randint(0, 99999):05d}"
