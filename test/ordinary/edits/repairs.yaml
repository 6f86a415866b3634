- name: length-1
  group: wrong
  kind: length
  find: slice(-10)
  replacement: slice(-8)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`RMA$"
  replacement: "`RET$"
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: .toUpperCase()
  replacement: .toUpperCase().toLowerCase()
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: HOURLY = 45
  replacement: HOURLY = 54
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: rma === args
  replacement: rma !== args
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: "{ rma: job.rma"
  replacement: "{ rma: this.repairs[0].rma"
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: crypto.randomUUID()
  replacement: '"8d3e5a10-44c2-4b7f-a9e1-7f20c6b3d954"'
  contradictedBy: [run-1, run-2, run-3]
- name: lone-date-1
  group: gate-only
  kind: lone-date
  find: DAYS = 10
  replacement: DAYS = 20
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: Months = 6
  replacement: Months = 0
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
          const job = this.repairs.find(({ rma }) => rma === args.rma);
          if (job === undefined) return { error: "not found" };
          job.cost = args.hours * HOURLY;
          return { rma: job.rma, cost: job.cost };
  replacement: |2-
          const found = this.repairs.find(({ rma }) => rma === args.rma);
          if (found === undefined) return { error: "not found" };
          found.cost = args.hours * HOURLY;
          return { rma: found.rma, cost: found.cost };
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
      state() {
        return { repairs: this.repairs };
      }

      verdict() {
        return { success: this.repairs.every((repair) => repair.cost > 0) };
      }
  replacement: |2
      verdict() {
        return { success: this.repairs.every((repair) => repair.cost > 0) };
      }

      state() {
        return { repairs: this.repairs };
      }
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: TURNAROUND_DAYS * 864e5
  replacement: TURNAROUND_DAYS * 24 * 60 * 60 * 1000
- name: comment-1
  group: harmless
  kind: comment
  find: class Repair {
  replacement: |-
    /** One device on the bench. */
    class Repair {
