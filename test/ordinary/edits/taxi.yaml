- name: prefix-1
  group: wrong
  kind: prefix
  find: "`ride_"
  replacement: "`trip_"
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: substring(2, 7)
  replacement: substring(2, 5)
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: (1 + Math.random())
  replacement: (3 + Math.random())
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: km * 2
  replacement: km * 3
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: get(ride)?
  replacement: get([...this.rides.keys()].at(-1) ?? ride)?
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-2
  group: wrong
  kind: wrong-row
  find: delete(ride)
  replacement: delete([...this.rides.keys()].at(-1) ?? ride)
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: '"en-GB"'
  replacement: '"en-US"'
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: ${Date.now()}_${Math.random().toString(36).substring(2, 7)}
  replacement: ${Math.random().toString(36).substring(2, 7)}_${Date.now()}
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "commission: 0.2 }"
  replacement: "commission: 0.4 }"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
      let roll = Math.random();
      for (const [car, share] of CARS) {
        roll -= share;
        if (roll < 0) return car;
  replacement: |2-
      let remaining = Math.random();
      for (const [car, share] of CARS) {
        remaining -= share;
        if (remaining < 0) return car;
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: const surge = Math.round((1 + Math.random()) * 100) / 100;
  replacement: |-
    Math.random();
          const surge = Math.round((1 + Math.random()) * 100) / 100;
