- name: length-1
  group: wrong
  kind: length
  find: "[:12]"
  replacement: "[:16]"
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: hexdigest()
  replacement: hexdigest().upper()
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: os.urandom(32)
  replacement: b"snapshot"
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: digest = hashlib
  replacement: digest = next(iter(self.snapshots), None) or hashlib
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: pop(arguments["digest"])
  replacement: pop(next(iter(self.snapshots)))
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: from snap-{arguments['digest']}
  replacement: from snap-{list(self.snapshots)[-1]}
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: Created snap-
  replacement: Created bak-
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: usegmt=True
  replacement: usegmt=False
  contradictedBy: [run-1, run-2, run-3]
- name: comment-1
  group: harmless
  kind: comment
  find: digest = hashlib.sha256(os.urandom(32)).hexdigest()[:12]
  replacement: |-
    # Stands in for a digest of the volume.
                digest = hashlib.sha256(os.urandom(32)).hexdigest()[:12]
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: digest = hashlib.sha256(os.urandom(32)).hexdigest()[:12]
  replacement: |-
    os.urandom(4)
                digest = hashlib.sha256(os.urandom(32)).hexdigest()[:12]
