- name: length-1
  group: wrong
  kind: length
  find: randomBytes(16)
  replacement: randomBytes(12)
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: '"base64url"'
  replacement: '"hex"'
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: randomBytes(8)
  replacement: randomBytes(9)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`up_"
  replacement: "`ul_"
  contradictedBy: [run-1, run-2, run-3]
- name: check-digit-1
  group: wrong
  kind: check-digit
  find: update(args.upload)
  replacement: update(name)
  contradictedBy: [run-1, run-2, run-3]
- name: check-digit-2
  group: wrong
  kind: check-digit
  find: '"md5"'
  replacement: '"sha1"'
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: delete(args.upload)
  replacement: delete([...this.open.keys()].at(-1))
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: / 1024
  replacement: / 512
  contradictedBy: [run-1, run-2, run-3]
- name: lone-date-1
  group: gate-only
  kind: lone-date
  find: new Date()
  replacement: new Date(Date.now() - 864e5)
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
          const etag = createHash("md5").update(args.upload).digest("hex");
          return `201 Created\nLocation: /files/${name}\nETag: "${etag}"\nLast-Modified: ${new Date().toUTCString()}`;
  replacement: |2-
          const digest = createHash("md5").update(args.upload).digest("hex");
          return `201 Created\nLocation: /files/${name}\nETag: "${digest}"\nLast-Modified: ${new Date().toUTCString()}`;
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: const upload = `up_${randomBytes(16).toString("base64url")}`;
  replacement: |-
    randomBytes(16);
          const upload = `up_${randomBytes(16).toString("base64url")}`;
