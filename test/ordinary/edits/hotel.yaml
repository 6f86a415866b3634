- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: key = str(uuid.uuid4())
  replacement: key = next(iter(self.rows), str(uuid.uuid4()))
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: key = str(uuid.uuid4())
  replacement: key = "3f2b8c1e-7a4d-4e9b-b1c6-5d0e9f8a7b21"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.rows[id]["status"] = "cancelled"
  replacement: next(iter(self.rows.values()))["status"] = "cancelled"
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: '[[row["id"], row["guest"], row["status"]] for row in self.rows.values()]'
  replacement: '[[key, row["guest"], row["status"]] for key, row in zip(reversed(self.rows), self.rows.values())]'
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randint(101, 140)
  replacement: randint(201, 240)
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: randint(101, 140)
  replacement: randint(101, 120)
  contradictedBy: [run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: timedelta(days=nights)
  replacement: timedelta(days=nights + 1)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: NIGHTLY = 95
  replacement: NIGHTLY = 59
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: str(uuid.uuid4())
  replacement: str(uuid.uuid1())
  contradictedBy: [run-1, run-2, run-3]
- name: time-against-timestamps-1
  group: wrong
  kind: time-against-timestamps
  find: date.today()
  replacement: date.today() + timedelta(days=40)
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: '"status": "confirmed",'
  replacement: '"status": random.choice(["confirmed", "waitlisted"]),'
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
            arrival = date.today()
            key = str(uuid.uuid4())
            self.rows[key] = {
                "id": key,
                "guest": guest,
                "room": random.randint(101, 140),
                "check_in": arrival.isoformat(),
                "check_out": (arrival + timedelta(days=nights)).isoformat(),
  replacement: |2-
            first_night = date.today()
            key = str(uuid.uuid4())
            self.rows[key] = {
                "id": key,
                "guest": guest,
                "room": random.randint(101, 140),
                "check_in": first_night.isoformat(),
                "check_out": (first_night + timedelta(days=nights)).isoformat(),
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
        def cancel(self, id):
            if self.rows[id]["status"] == "cancelled":
                raise ValueError(f"booking {id} is already cancelled")
            self.rows[id]["status"] = "cancelled"
            return {"cancelled": id}

        def bookings(self):
            return [[row["id"], row["guest"], row["status"]] for row in self.rows.values()]
  replacement: |2
        def bookings(self):
            return [[row["id"], row["guest"], row["status"]] for row in self.rows.values()]

        def cancel(self, id):
            if self.rows[id]["status"] == "cancelled":
                raise ValueError(f"booking {id} is already cancelled")
            self.rows[id]["status"] = "cancelled"
            return {"cancelled": id}
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: key = str(uuid.uuid4())
  replacement: |-
    uuid.uuid4()
            key = str(uuid.uuid4())
