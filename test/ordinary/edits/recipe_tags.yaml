- name: prefix-1
  group: wrong
  kind: prefix
  find: '"rcp_"'
  replacement: '"rec_"'
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: size=7
  replacement: size=8
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: string.ascii_lowercase
  replacement: string.ascii_uppercase
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-2
  group: wrong
  kind: alphabet
  find: ascii_lowercase + string.digits
  replacement: ascii_lowercase
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: "]] & self"
  replacement: "]] | self"
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: len(self.recipes[rid])
  replacement: len(self.recipes[rid]) + 1
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: rid = make_id()
  replacement: rid = next(iter(self.recipes), make_id())
  contradictedBy: [run-1, run-2, run-3]
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
                rid = make_id()
                self.recipes[rid] = set(arguments["tags"])
                return {"id": rid, "name": arguments["name"], "tag_count": len(self.recipes[rid])}
  replacement: |2-
                recipe_id = make_id()
                self.recipes[recipe_id] = set(arguments["tags"])
                return {"id": recipe_id, "name": arguments["name"], "tag_count": len(self.recipes[recipe_id])}
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: rid = make_id()
  replacement: |-
    random.random()
                rid = make_id()
