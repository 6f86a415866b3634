- name: length-1
  group: wrong
  kind: length
  find: token_hex(6)
  replacement: token_hex(8)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: '"demo_" + secrets'
  replacement: '"prod_" + secrets'
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: "{secrets.token_urlsafe(24)}"
  replacement: "{secrets.token_urlsafe(16)}"
  contradictedBy: [run-1, run-2, run-3]
- name: date-beside-start-1
  group: wrong
  kind: date-beside-start
  find: NINETY_DAYS = 90
  replacement: NINETY_DAYS = 30
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.keys[key_id]["active"] = False
  replacement: self.keys[next(iter(self.keys))]["active"] = False
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: 'return {"id": key_id, "value": f'
  replacement: 'return {"id": list(self.keys)[-1], "value": f'
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: key_id = f"key_{secrets.token_hex(6)}"
  replacement: key_id = next(iter(self.keys), f"key_{secrets.token_hex(6)}")
  contradictedBy: [run-1, run-2, run-3]
- name: time-against-timestamps-1
  group: wrong
  kind: time-against-timestamps
  find: int(time.time())
  replacement: int(time.time()) - 40 * 86400
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '"scope": "read"'
  replacement: '"scope": "admin"'
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
        def rotate(self, key_id):
            return {"id": key_id, "value": f"demo_{secrets.token_urlsafe(24)}", "rotated": True}

        def revoke(self, key_id):
            self.keys[key_id]["active"] = False
            return {"ok": True}
  replacement: |2
        def revoke(self, key_id):
            self.keys[key_id]["active"] = False
            return {"ok": True}

        def rotate(self, key_id):
            return {"id": key_id, "value": f"demo_{secrets.token_urlsafe(24)}", "rotated": True}
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: secret = "demo_" + secrets.token_urlsafe(24)
  replacement: |-
    secrets.token_urlsafe(24)
            secret = "demo_" + secrets.token_urlsafe(24)
- name: refactoring-1
  group: harmless
  kind: refactoring
  find: 90 * 86400
  replacement: 7_776_000
- name: refactoring-2
  group: harmless
  kind: refactoring
  find: secrets.token_hex(6)
  replacement: secrets.token_bytes(6).hex()
