- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: v4 as uuidv4, v7 as uuidv7
  replacement: v7 as uuidv4, v4 as uuidv7
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: + input.inDays
  replacement: + input.inDays + 7
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: id !== input
  replacement: id === input
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-2
  group: wrong
  kind: ids-swapped
  find: (${a.id})
  replacement: (${a.patient})
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: "id: uuidv7()"
  replacement: "id: this.#appointments[0]?.id ?? uuidv7()"
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "copay: 20"
  replacement: "copay: 25"
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: visit.toLocaleDateString("en-US")
  replacement: visit.toLocaleDateString("de-DE")
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: "copay: 20"
  replacement: "copay: Math.random() < 0.5 ? 20 : 40"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
          const visit = new Date(today);
          visit.setDate(today.getDate() + input.inDays);
          const appointment = { id: uuidv7(), patient: input.patient, day: visit.toLocaleDateString("en-US") };
  replacement: |2-
          const date = new Date(today);
          date.setDate(today.getDate() + input.inDays);
          const appointment = { id: uuidv7(), patient: input.patient, day: date.toLocaleDateString("en-US") };
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: const patientId = uuidv4();
  replacement: |-
    uuidv4();
          const patientId = uuidv4();
