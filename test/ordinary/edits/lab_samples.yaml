- name: range-1
  group: wrong
  kind: range
  find: randint(1000, 10000)
  replacement: randint(100, 1000)
  contradictedBy: [run-1, run-2, run-3]
- name: range-3
  group: wrong
  kind: range
  find: uniform(4, 9)
  replacement: uniform(0, 3)
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: rand(3)
  replacement: rand(2)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: f"S-{
  replacement: f"X-{
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: goes to the {np.random.choice(BENCHES)} bench
  replacement: goes to the {np.random.choice(BENCHES)} shelf
  contradictedBy: [run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: '["ph"] = ph'
  replacement: '["ph"] = ph + 1'
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '"freezer": -20'
  replacement: '"freezer": -80'
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: ph = round(float(np.random.uniform(4, 9)), 2)
  replacement: |-
    np.random.rand()
                ph = round(float(np.random.uniform(4, 9)), 2)
- name: comment-1
  group: harmless
  kind: comment
  find: BENCHES = ["north", "south", "clean room"]
  replacement: |-
    # The benches that take samples.
    BENCHES = ["north", "south", "clean room"]
