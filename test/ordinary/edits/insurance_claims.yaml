- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: weeks=2
  replacement: weeks=3
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: f"CLM-
  replacement: f"CL-
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: uppercase, 4
  replacement: uppercase, 5
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: ascii_uppercase
  replacement: ascii_lowercase
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: DEDUCTIBLE = 250
  replacement: DEDUCTIBLE = 200
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.claims[arguments["claim"]]
  replacement: self.claims[list(self.claims)[-1]]
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-2
  group: wrong
  kind: date-beside-start
  find: "{now:%Y%m%d}"
  replacement: "{now - timedelta(days=3):%Y%m%d}"
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '["amount"] * 2'
  replacement: '["amount"] * 3'
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                suffix = "".join(random.sample(string.ascii_uppercase, 4))
                number = f"CLM-{now:%Y%m%d}-{suffix}"
  replacement: |2-
                letters = "".join(random.sample(string.ascii_uppercase, 4))
                number = f"CLM-{now:%Y%m%d}-{letters}"
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: reply_by = now + timedelta(weeks=2)
  replacement: |-
    datetime.now()
                reply_by = now + timedelta(weeks=2)
