- name: range-1
  group: wrong
  kind: range
  find: randint(1000, 9999)
  replacement: randint(100, 999)
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: minutes=wait
  replacement: minutes=wait + 10
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: randrange(20, 50, 5)
  replacement: randrange(21, 51, 5)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: 9.5 *
  replacement: 10.5 *
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.orders[arguments["number"]]
  replacement: self.orders[next(iter(self.orders))]
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: sorted(self.orders.items())
  replacement: sorted(self.orders.items(), reverse=True)
  contradictedBy: [run-1, run-2, run-3]
- name: range-3
  group: wrong
  kind: range
  find: uniform(0.2, 4)
  replacement: uniform(5, 9)
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: 9.5 *
  replacement: rng.choice([9.5, 12.5]) *
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                eta = placed + dt.timedelta(minutes=wait)
                self.orders[number] = (arguments["pizza"], rng.choice(COURIERS))
                price = 9.5 * arguments["count"]
                return f"Order #{number} placed at {placed:%H:%M}, £{price:.2f}. Ready in {wait} min, at {eta:%H:%M}."
  replacement: |2-
                ready = placed + dt.timedelta(minutes=wait)
                self.orders[number] = (arguments["pizza"], rng.choice(COURIERS))
                price = 9.5 * arguments["count"]
                return f"Order #{number} placed at {placed:%H:%M}, £{price:.2f}. Ready in {wait} min, at {ready:%H:%M}."
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: wait = rng.randrange(20, 50, 5)
  replacement: |-
    rng.random()
                wait = rng.randrange(20, 50, 5)
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: |-
    number = rng.randint(1000, 9999)
                placed = dt.datetime.now()
  replacement: |-
    placed = dt.datetime.now()
                number = rng.randint(1000, 9999)
