- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: days=30
  replacement: days=45
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-2
  group: wrong
  kind: date-beside-start
  find: self.issued + timedelta
  replacement: self.issued - timedelta
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: cents / 100
  replacement: cents / 10
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: session.get(Invoice, arguments["id"]).paid
  replacement: session.scalars(select(Invoice).where(Invoice.id != arguments["id"])).first().paid
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: order_by(Invoice.issued)
  replacement: order_by(Invoice.issued.desc())
  contradictedBy: [run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: str(uuid.uuid4())
  replacement: uuid.uuid4().hex
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: is_(False)
  replacement: is_(True)
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: default="EUR"
  replacement: default="USD"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                query = select(Invoice).where(Invoice.paid.is_(False)).order_by(Invoice.issued)
                return [each.as_dict() for each in session.scalars(query)]
  replacement: |2-
                unpaid = select(Invoice).where(Invoice.paid.is_(False)).order_by(Invoice.issued)
                return [each.as_dict() for each in session.scalars(unpaid)]
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: invoice = Invoice(**arguments)
  replacement: |-
    datetime.now(timezone.utc)
                    invoice = Invoice(**arguments)
