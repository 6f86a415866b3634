- name: constant-id-1
  group: wrong
  kind: constant-id
  find: Field(default_factory=uuid4)
  replacement: UUID("0b9d6c52-1e3f-4a78-8c45-f2a7d91e6b30")
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: Field(default_factory=uuid4)
  replacement: uuid4()
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: str(t.id) == arg
  replacement: str(t.id) != arg
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: int = 3
  replacement: int = 1
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: t.done_at is None]
  replacement: t.done_at is not None]
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: now(timezone.utc)
  replacement: now()
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: todo.done_at = utcnow()
  replacement: todo.done_at = todo.created_at.replace(year=2020)
  contradictedBy: [run-1, run-2, run-3]
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: self.todos[-1].model_dump_json()
  replacement: self.todos[len(self.todos) - 1].model_dump_json()
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: todo.done_at = utcnow()
  replacement: |-
    utcnow()
                todo.done_at = utcnow()
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
        def state(self):
            return {"todos": [t.model_dump(mode="json") for t in self.todos]}

        def verdict(self):
            return {"success": any(t.done_at for t in self.todos)}
  replacement: |2
        def verdict(self):
            return {"success": any(t.done_at for t in self.todos)}

        def state(self):
            return {"todos": [t.model_dump(mode="json") for t in self.todos]}
