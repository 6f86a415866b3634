- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: order_by(Dog.name)
  replacement: order_by(Dog.name.desc())
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: delete(self.session.get(Dog, uuid.UUID(arguments["id"])))
  replacement: delete(self.dogs()[-1])
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: default=uuid.uuid4
  replacement: default=uuid.uuid1
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-2
  group: wrong
  kind: alphabet
  find: "{self.id}"
  replacement: "{self.id.hex}"
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: "%I:%M %p"
  replacement: "%H:%M"
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "{len(self.dogs())}"
  replacement: "{len(self.dogs()) + 1}"
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "* 25"
  replacement: "* 250"
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
        def dogs(self):
            return self.session.scalars(select(Dog).order_by(Dog.name)).all()

        def call(self, tool, arguments):
            if tool == "roster":
                return repr(self.dogs())
            if tool == "admit":
                self.session.add(Dog(name=arguments["name"], grams_per_day=arguments["kg"] * 25))
            else:
                self.session.delete(self.session.get(Dog, uuid.UUID(arguments["id"])))
            self.session.commit()
            return f"Done. Dogs in the kennel: {len(self.dogs())}"

        def state(self):
            return {"dogs": [{"id": str(d.id), "name": d.name, "food": d.grams_per_day} for d in self.dogs()]}
  replacement: |2
        def state(self):
            return {"dogs": [{"id": str(d.id), "name": d.name, "food": d.grams_per_day} for d in self.dogs()]}

        def call(self, tool, arguments):
            if tool == "roster":
                return repr(self.dogs())
            if tool == "admit":
                self.session.add(Dog(name=arguments["name"], grams_per_day=arguments["kg"] * 25))
            else:
                self.session.delete(self.session.get(Dog, uuid.UUID(arguments["id"])))
            self.session.commit()
            return f"Done. Dogs in the kennel: {len(self.dogs())}"

        def dogs(self):
            return self.session.scalars(select(Dog).order_by(Dog.name)).all()
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: self.session.add(Dog(name=arguments["name"], grams_per_day=arguments["kg"] * 25))
  replacement: |-
    uuid.uuid4()
                self.session.add(Dog(name=arguments["name"], grams_per_day=arguments["kg"] * 25))
