- name: length-1
  group: wrong
  kind: length
  find: .toString("hex")
  replacement: .toString("hex").padEnd(24, "0")
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`d-"
  replacement: "`dep-"
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: CLUSTER = randomUUID()
  replacement: CLUSTER = "c2d4e6f8-1a3b-4c5d-9e7f-0a1b2c3d4e5f"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: deploy.id === args
  replacement: deploy.id !== args
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: with 3 replicas
  replacement: with 2 replicas
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: '"eu-west", "us-east", "ap-south"'
  replacement: '"eu-north", "us-west", "ap-east"'
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: id = `d-
  replacement: id = this.deploys[0]?.id ?? `d-
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: with 3 replicas
  replacement: with ${2 + Math.floor(Math.random() * 3)} replicas
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: |-
    const CLUSTER = randomUUID();
    const bootedAt = new Date();
  replacement: |-
    const bootedAt = new Date();
    const CLUSTER = randomUUID();
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: const bootedAt = new Date();
  replacement: |-
    Date.now();
    const bootedAt = new Date();
