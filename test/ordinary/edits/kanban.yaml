- name: length-1
  group: wrong
  kind: length
  find: slice(2, 10)
  replacement: slice(2, 8)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: toString(36)
  replacement: toString(16)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`card_"
  replacement: "`task_"
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: () => Math.random().toString(36).slice(2, 10)
  replacement: () => "k3x9q2mf"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: cards.get(id)
  replacement: cards.get([...cards.keys()][0])
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: '"todo"'
  replacement: '"backlog"'
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: "column, updated: Date.now()"
  replacement: "column, updated: Math.floor(Date.now() / 1000).toFixed(1)"
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: fromEntries(cards)
  replacement: fromEntries([...cards].reverse())
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: "`Moved ${id}"
  replacement: '`${Math.random() < 0.9 ? "Moved" : "Copied"} ${id}'
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |-
    const uid = () => Math.random().toString(36).slice(2, 10);

    const tools = {
      create({ title }) {
        const id = `card_${uid()}`;
  replacement: |-
    const shortId = () => Math.random().toString(36).slice(2, 10);

    const tools = {
      create({ title }) {
        const id = `card_${shortId()}`;
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: 'cards.set(id, { title, column: "todo", updated: Date.now() });'
  replacement: |-
    Date.now();
        cards.set(id, { title, column: "todo", updated: Date.now() });
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: .slice(2, 10)
  replacement: .substring(2, 10)
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: const id = `card_${uid()}`;
  replacement: |-
    uid();
        const id = `card_${uid()}`;
