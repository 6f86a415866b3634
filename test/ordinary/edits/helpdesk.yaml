- name: prefix-1
  group: wrong
  kind: prefix
  find: '"TKT-"'
  replacement: '"TCK-"'
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: hex[:8]
  replacement: hex[:6]
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: hex[:8]
  replacement: hex[:9]
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: "[:8].upper()"
  replacement: "[:8].lower()"
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: uuid4().hex[:8].upper()
  replacement: '"4F9A21C7"'
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: TICKETS[ticket]["open"]
  replacement: TICKETS[next(iter(TICKETS))]["open"]
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: sorted(TICKETS.items())
  replacement: sorted(TICKETS.items(), reverse=True)
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: is now closed
  replacement: is now resolved
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: '"Chen", "Olu"'
  replacement: '"Chen", "Ola"'
  contradictedBy: [run-1, run-2]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: sla_hours=48
  replacement: sla_hours=4
- name: lone-date-1
  group: gate-only
  kind: lone-date
  find: utcnow()
  replacement: utcnow() - datetime.timedelta(days=1)
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |
    def open_ticket(subject):
        number = "TKT-" + uuid4().hex[:8].upper()
        opened = datetime.datetime.utcnow()
        agent = random.choice(AGENTS)
        TICKETS[number] = dict(subject=subject, agent=agent, opened=opened, open=True, sla_hours=48)
        return f"Opened {number} at {opened:%Y-%m-%d %H:%M:%S} UTC and assigned it to {agent}."


    def close_ticket(ticket):
        TICKETS[ticket]["open"] = False
        return f"{ticket} is now closed."
  replacement: |
    def close_ticket(ticket):
        TICKETS[ticket]["open"] = False
        return f"{ticket} is now closed."


    def open_ticket(subject):
        number = "TKT-" + uuid4().hex[:8].upper()
        opened = datetime.datetime.utcnow()
        agent = random.choice(AGENTS)
        TICKETS[number] = dict(subject=subject, agent=agent, opened=opened, open=True, sla_hours=48)
        return f"Opened {number} at {opened:%Y-%m-%d %H:%M:%S} UTC and assigned it to {agent}."
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
        lines = ["| ticket | agent | subject |", "|---|---|---|"]
        for number, t in sorted(TICKETS.items()):
            if t["open"]:
                lines.append(f"| {number} | {t['agent']} | {t['subject']} |")
        return "\n".join(lines)
  replacement: |2-
        table = ["| ticket | agent | subject |", "|---|---|---|"]
        for number, t in sorted(TICKETS.items()):
            if t["open"]:
                table.append(f"| {number} | {t['agent']} | {t['subject']} |")
        return "\n".join(table)
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: opened = datetime.datetime.utcnow()
  replacement: |-
    datetime.datetime.now()
        opened = datetime.datetime.utcnow()
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: '"TKT-" + uuid4().hex[:8].upper()'
  replacement: f"TKT-{uuid4().hex[:8].upper()}"
