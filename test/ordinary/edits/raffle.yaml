- name: prefix-1
  group: wrong
  kind: prefix
  find: '"draw-" +'
  replacement: '"raffle-" +'
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: split("-")[0]
  replacement: split("-")[4]
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: str(uuid.uuid4()).split("-")[0]
  replacement: '"9c41d7e2"'
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: self.entrants, winners)
  replacement: self.entrants, winners - 1)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: self.draws[draw], 1)
  replacement: self.draws[draw], 0)
  contradictedBy: [run-1, run-2, run-3]
- name: length-3
  group: wrong
  kind: length
  find: order = self.entrants[:]
  replacement: order = self.entrants[1:]
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: ref = "draw-"
  replacement: ref = next(iter(self.draws), None) or "draw-"
  contradictedBy: [run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '"prize": 100'
  replacement: '"prize": 1000'
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
        def tool_enter(self, names):
            self.entrants += names
            return f"{len(self.entrants)} people are in the raffle"

        def tool_draw(self, winners):
            ref = "draw-" + str(uuid.uuid4()).split("-")[0]
            self.draws[ref] = random.sample(self.entrants, winners)
            return f"{ref} is sealed"

        def tool_result(self, draw):
            return "\n".join(f"{place}. {name}" for place, name in enumerate(self.draws[draw], 1))

        def tool_running_order(self):
            order = self.entrants[:]
            random.shuffle(order)
            return " > ".join(order)
  replacement: |2
        def tool_running_order(self):
            order = self.entrants[:]
            random.shuffle(order)
            return " > ".join(order)

        def tool_draw(self, winners):
            ref = "draw-" + str(uuid.uuid4()).split("-")[0]
            self.draws[ref] = random.sample(self.entrants, winners)
            return f"{ref} is sealed"

        def tool_result(self, draw):
            return "\n".join(f"{place}. {name}" for place, name in enumerate(self.draws[draw], 1))

        def tool_enter(self, names):
            self.entrants += names
            return f"{len(self.entrants)} people are in the raffle"
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: self.entrants[:]
  replacement: list(self.entrants)
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: self.draws[ref] = random.sample(self.entrants, winners)
  replacement: |-
    random.shuffle(list(range(5)))
            self.draws[ref] = random.sample(self.entrants, winners)
- name: refactoring-2
  group: harmless
  kind: refactoring
  find: str(uuid.uuid4()).split("-")[0]
  replacement: uuid.uuid4().hex[:8]
