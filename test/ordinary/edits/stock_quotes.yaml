- name: prefix-1
  group: wrong
  kind: prefix
  find: f"ORD{
  replacement: f"TRD{
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: int(time.time() * 1000)
  replacement: int(time.time())
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randint(100, 999)
  replacement: randint(10, 99)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: COMMISSION = 4.95
  replacement: COMMISSION = 9.95
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.orders[arguments["order"]]
  replacement: self.orders[list(self.orders)[-1]]
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: '"filled"'
  replacement: '"pending"'
  contradictedBy: [run-1, run-2, run-3]
- name: time-against-timestamps-1
  group: wrong
  kind: time-against-timestamps
  find: '"as_of": time.time()'
  replacement: '"as_of": time.time() + 40 * 86400'
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: '"state": "filled"'
  replacement: '"state": random.choice(["filled", "rejected"])'
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
            cost = round(self.prices[symbol] * arguments["shares"] + COMMISSION, 2)
            self.orders[order_id] = {"order": order_id, "symbol": symbol, "cost": cost, "state": "filled"}
  replacement: |2-
            total = round(self.prices[symbol] * arguments["shares"] + COMMISSION, 2)
            self.orders[order_id] = {"order": order_id, "symbol": symbol, "cost": total, "state": "filled"}
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: order_id = f"ORD{int(time.time() * 1000)}-{random.randint(100, 999)}"
  replacement: |-
    time.time()
            order_id = f"ORD{int(time.time() * 1000)}-{random.randint(100, 999)}"
