- name: alphabet-1
  group: wrong
  kind: alphabet
  find: import uuid7
  replacement: import uuid6 as uuid7
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: '"America/New_York"'
  replacement: '"Europe/Paris"'
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.messages[arguments["message"]]
  replacement: self.messages[list(self.messages)[-1]]
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: in self.messages.values()
  replacement: in reversed(self.messages.values())
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: = str(uuid7())
  replacement: = "msg_" + str(uuid7())
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: str(uuid7())
  replacement: '"0193f5a2-7c10-7b3e-9a41-52c8e07d6f19"'
  contradictedBy: [run-1, run-2, run-3]
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                message_id = str(uuid7())
                sent = datetime.now(OFFICE).strftime("%a %H:%M:%S %Z")
                self.messages[message_id] = {"text": arguments["text"], "sent": sent, "reactions": []}
                return {"ok": True, "id": message_id}
  replacement: |2-
                key = str(uuid7())
                sent = datetime.now(OFFICE).strftime("%a %H:%M:%S %Z")
                self.messages[key] = {"text": arguments["text"], "sent": sent, "reactions": []}
                return {"ok": True, "id": key}
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: sent = datetime.now(OFFICE).strftime("%a %H:%M:%S %Z")
  replacement: |-
    datetime.now()
                sent = datetime.now(OFFICE).strftime("%a %H:%M:%S %Z")
