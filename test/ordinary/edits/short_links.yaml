- name: length-1
  group: wrong
  kind: length
  find: nanoid(10)
  replacement: nanoid(8)
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: "manageCode: nanoid()"
  replacement: "manageCode: nanoid(16)"
  contradictedBy: [run-1, run-2, run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: "manageCode: nanoid()"
  replacement: "manageCode: slug + nanoid(11)"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: each.slug === args
  replacement: each.slug !== args
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: visits += 1
  replacement: visits += 2
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: nanoid(10)
  replacement: '"V1StGXR8_Z"'
  contradictedBy: [run-1, run-2, run-3]
- name: ids-swapped-1
  group: wrong
  kind: ids-swapped
  find: map(({ slug, visits }) => ({ slug, visits
  replacement: "map(({ slug, visits }, i) => ({ slug: this.links[1 - i].slug, visits"
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "redirect: 301"
  replacement: "redirect: 302"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: "      const link = this.links.find((each) => each.slug === args.slug);"
  replacement: "      const link = this.links.find((candidate) => candidate.slug === args.slug);"
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: const slug = nanoid(10);
  replacement: |-
    nanoid(4);
          const slug = nanoid(10);
