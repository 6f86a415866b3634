- name: alphabet-1
  group: wrong
  kind: alphabet
  find: str(ULID())
  replacement: str(ULID()).lower()
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-2
  group: wrong
  kind: alphabet
  find: str(ULID())
  replacement: str(ULID().to_uuid())
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: sorted(self.events)
  replacement: sorted(self.events, reverse=True)
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: key > arg
  replacement: key >= arg
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: len(self.events)}
  replacement: len(self.events) - 1}
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: = str(ULID())
  replacement: = next(iter(self.events), str(ULID()))
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: "{moment.isoformat"
  replacement: "{moment.replace(year=moment.year + 1).isoformat"
  contradictedBy: [run-1, run-2, run-3]
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                moment = ULID.from_str(arguments["id"]).datetime
                return f"{self.events[arguments['id']]} happened at {moment.isoformat()}"
  replacement: |2-
                created = ULID.from_str(arguments["id"]).datetime
                return f"{self.events[arguments['id']]} happened at {created.isoformat()}"
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: event_id = str(ULID())
  replacement: |-
    __import__("os").urandom(10)
                event_id = str(ULID())
