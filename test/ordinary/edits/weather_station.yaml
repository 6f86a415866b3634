- name: length-1
  group: wrong
  kind: length
  find: urandom(3)
  replacement: urandom(4)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: '"obs-"'
  replacement: '"ob-"'
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: uniform(-5, 30)
  replacement: uniform(31, 45)
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: uniform(-5, 30)
  replacement: uniform(12, 30)
  contradictedBy: [run-2]
- name: amount-1
  group: wrong
  kind: amount
  find: 9 / 5 + 32
  replacement: 9 / 5 + 30
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: o["id"] == arguments
  replacement: o["id"] != arguments
  contradictedBy: [run-1, run-2, run-3]
- name: amount-2
  group: wrong
  kind: amount
  find: max(o["celsius"]
  replacement: min(o["celsius"]
  contradictedBy: [run-1, run-2, run-3]
- name: range-3
  group: wrong
  kind: range
  find: '{"clear": 5'
  replacement: '{"sunny": 5'
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: '%S%z"'
  replacement: '%S"'
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: return "flagged"
  replacement: return random.choice(["flagged", "ignored"])
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: obs = {
  replacement: |-
    random.random()
                obs = {
- name: comment-1
  group: harmless
  kind: comment
  find: obs["fahrenheit"] = round(obs["celsius"] * 9 / 5 + 32, 1)
  replacement: |-
    # Some readers want both scales.
                obs["fahrenheit"] = round(obs["celsius"] * 9 / 5 + 32, 1)
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: obs = {
  replacement: |-
    time.time()
                obs = {
