- name: length-1
  group: wrong
  kind: length
  find: substring(0, 20)
  replacement: substring(0, 16)
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: randomBytes(16)
  replacement: '"pepper"'
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: digest("hex")
  replacement: digest("hex").toUpperCase()
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: b.receipt === args
  replacement: b.receipt !== args
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: = receiptFor(args.choice)
  replacement: = this.box[0]?.receipt ?? receiptFor(args.choice)
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: "`${args.receipt} was"
  replacement: "`${this.box[0].receipt} was"
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: ?? 0) + 1
  replacement: ?? 0) + 2
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "weight: 1 }"
  replacement: "weight: 2 }"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
      const salt = randomBytes(16);
      return createHash("sha256").update(salt).update(choice).digest("hex").substring(0, 20);
  replacement: |2-
      const nonce = randomBytes(16);
      return createHash("sha256").update(nonce).update(choice).digest("hex").substring(0, 20);
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
      state() {
        return { ballots: this.box };
      }

      verdict() {
        return { success: this.box.length >= 3, tests: { quorum: this.box.length >= 3 } };
      }
  replacement: |2
      verdict() {
        return { success: this.box.length >= 3, tests: { quorum: this.box.length >= 3 } };
      }

      state() {
        return { ballots: this.box };
      }
- name: comment-1
  group: harmless
  kind: comment
  find: const salt = randomBytes(16);
  replacement: |-
    // The salt keeps a receipt from showing the choice.
      const salt = randomBytes(16);
