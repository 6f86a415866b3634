- name: length-1
  group: wrong
  kind: length
  find: k=6
  replacement: k=5
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
  replacement: = "abcdefghjklmnpqrstuvwxyz23456789"
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-2
  group: wrong
  kind: alphabet
  find: XYZ23456789"
  replacement: XYZ"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: if r.pnr == pnr
  replacement: if r.pnr != pnr
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: 129.0 + 35
  replacement: 129.0 + 30
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: randint(1, 32)
  replacement: randint(33, 60)
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: pnr = "".join
  replacement: pnr = self.reservations[0].pnr if self.reservations else "".join
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: closes 20 minutes
  replacement: closes {random.randint(15, 25)} minutes
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
            found = self._find(arguments["pnr"])
            if tool == "check_in":
                found.seat = f"{random.randint(1, 32)}{random.choice('ABCDEF')}"
                return f"Checked in {found.name}, seat {found.seat}, gate closes 20 minutes before departure"
            return repr(found)
  replacement: |2-
            booking = self._find(arguments["pnr"])
            if tool == "check_in":
                booking.seat = f"{random.randint(1, 32)}{random.choice('ABCDEF')}"
                return f"Checked in {booking.name}, seat {booking.seat}, gate closes 20 minutes before departure"
            return repr(booking)
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: found.seat = f"{random.randint(1, 32)}{random.choice('ABCDEF')}"
  replacement: |-
    random.randint(1, 32)
                found.seat = f"{random.randint(1, 32)}{random.choice('ABCDEF')}"
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: return next(r for r in self.reservations if r.pnr == pnr)
  replacement: "return next(filter(lambda r: r.pnr == pnr, self.reservations))"
