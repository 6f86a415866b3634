- name: alphabet-1
  group: wrong
  kind: alphabet
  find: -4xxx
  replacement: -1xxx
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-2
  group: wrong
  kind: alphabet
  find: "| 0x8"
  replacement: "| 0x4"
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: -xxxxxxxxxxxx"
  replacement: -xxxxxxxxxx"
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: slice(0, 3)
  replacement: slice(0, 2)
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: delete(args.respondent)
  replacement: delete([...this.people.keys()][0])
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: '"control" : "variant"'
  replacement: '"a" : "b"'
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "reward: 5"
  replacement: "reward: 50"
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: "reward: 5"
  replacement: "reward: Math.ceil(Math.random() * 5)"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
          const asked = [...QUESTIONS].sort(() => Math.random() - 0.5).slice(0, 3);
          return `Ask ${this.people.get(args.respondent).name} about ${asked.join(", ")}`;
  replacement: |2-
          const chosen = [...QUESTIONS].sort(() => Math.random() - 0.5).slice(0, 3);
          return `Ask ${this.people.get(args.respondent).name} about ${chosen.join(", ")}`;
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: 'const arm = Math.random() < 0.5 ? "control" : "variant";'
  replacement: |-
    Math.random();
          const arm = Math.random() < 0.5 ? "control" : "variant";
