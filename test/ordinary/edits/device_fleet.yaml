- name: alphabet-1
  group: wrong
  kind: alphabet
  find: uuid.uuid1()
  replacement: uuid.uuid4()
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: urandom(12)
  replacement: urandom(9)
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: urandom(12)
  replacement: urandom(13)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-2
  group: wrong
  kind: alphabet
  find: base64.b64encode
  replacement: base64.b32encode
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: pop(arguments['device'])
  replacement: pop(list(self.devices)[-1])
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: =2.4.1
  replacement: =2.4.2
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: device = uuid.uuid1()
  replacement: device = next(iter(self.devices), uuid.uuid1())
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: =2.4.1
  replacement: =2.4.{os.urandom(1)[0] % 3}
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: pairing = base64.b64encode(os.urandom(12)).decode()
  replacement: |-
    os.urandom(12)
                pairing = base64.b64encode(os.urandom(12)).decode()
- name: comment-1
  group: harmless
  kind: comment
  find: device = uuid.uuid1()
  replacement: |-
    # Version 1, because the old registry sorts by time.
                device = uuid.uuid1()
