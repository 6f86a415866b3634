- name: check-digit-1
  group: wrong
  kind: check-digit
  find: 98 - int
  replacement: 97 - int
  contradictedBy: [run-1, run-2, run-3]
- name: check-digit-2
  group: wrong
  kind: check-digit
  find: "232100"
  replacement: "232101"
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randrange(10**9, 10**10)
  replacement: randrange(10**8, 10**9)
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: |-
    source"]] -= amount
                self.accounts[arguments["target
  replacement: |-
    target"]] -= amount
                self.accounts[arguments["source
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: .upper()
  replacement: .lower()
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: sorted(self.accounts.items())
  replacement: sorted(self.accounts.items(), reverse=True)
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: iban = make_iban()
  replacement: iban = next(iter(self.accounts), make_iban())
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '"fee": 0.15'
  replacement: '"fee": 1.5'
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
        def state(self):
            return {"ledger": self.ledger, "accounts": [{"iban": k, "balance": v} for k, v in self.accounts.items()]}

        def verdict(self):
            return {"success": sum(self.accounts.values()) == 520}
  replacement: |2
        def verdict(self):
            return {"success": sum(self.accounts.values()) == 520}

        def state(self):
            return {"ledger": self.ledger, "accounts": [{"iban": k, "balance": v} for k, v in self.accounts.items()]}
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
        check = 98 - int(f"13142224{account}232100") % 97
        return f"NL{check:02d}DEMO{account}"
  replacement: |2-
        control = 98 - int(f"13142224{account}232100") % 97
        return f"NL{control:02d}DEMO{account}"
