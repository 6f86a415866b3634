- name: length-1
  group: wrong
  kind: length
  find: getrandbits(16):04x
  replacement: getrandbits(24):06x
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: :04x
  replacement: :04X
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: roll(3, 6)
  replacement: roll(2, 6)
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: roll(3, 6)
  replacement: roll(3, 4)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: sum(dice) + 2
  replacement: sum(dice) + 3
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.hp[arguments["target"]]
  replacement: self.hp[list(self.hp)[-1]]
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: int(random() * 500)
  replacement: int(random() * 500) + 500
  contradictedBy: [run-1, run-2, run-3]
- name: range-3
  group: wrong
  kind: range
  find: '"common"'
  replacement: '"plain"'
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: self.hp[tag] = 40
  replacement: self.hp[tag] = randint(38, 42)
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                dice = roll(3, 6)
                damage = sum(dice) + 2
                self.hp[arguments["target"]] -= damage
                critical = " Critical!" if random() < 0.3 else ""
                return f"Rolled {dice} for {damage} damage.{critical}"
  replacement: |2-
                faces = roll(3, 6)
                damage = sum(faces) + 2
                self.hp[arguments["target"]] -= damage
                critical = " Critical!" if random() < 0.3 else ""
                return f"Rolled {faces} for {damage} damage.{critical}"
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: critical = " Critical!" if random() < 0.3 else ""
  replacement: |-
    random()
                critical = " Critical!" if random() < 0.3 else ""
