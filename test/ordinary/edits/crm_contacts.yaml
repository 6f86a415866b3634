- name: prefix-1
  group: wrong
  kind: prefix
  find: '"AC-'
  replacement: '"AK-'
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: -####-
  replacement: -#####-
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: random_int(5, 500)
  replacement: random_int(501, 900)
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: each["id"] == arg
  replacement: each["id"] != arg
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "* 12}"
  replacement: "* 10}"
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: fake.uuid4()
  replacement: '"b7e1c0de-52aa-4c11-9f03-6d2e8a41f7c9"'
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: fake.uuid4()
  replacement: self.leads[0]["id"] if self.leads else fake.uuid4()
  contradictedBy: [run-1, run-2, run-3]
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: '            lead = next(each for each in self.leads if each["id"] == arguments["id"])'
  replacement: '            lead = next(candidate for candidate in self.leads if candidate["id"] == arguments["id"])'
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: lead = {
  replacement: |-
    fake.random_int(5, 500)
                lead = {
