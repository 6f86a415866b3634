- name: length-1
  group: wrong
  kind: length
  find: hexId(6)
  replacement: hexId(5)
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`pl-"
  replacement: "`PL-"
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: toString(16)
  replacement: toString(16).toUpperCase()
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: this.lists[args.id]
  replacement: this.lists[Object.keys(this.lists)[0]]
  contradictedBy: [run-1, run-2, run-3]
- name: length-2
  group: wrong
  kind: length
  find: shuffled(songs);
  replacement: shuffled(songs).slice(1);
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: ${args.songs.length}
  replacement: ${args.songs.length + 1}
  contradictedBy: [run-1, run-2, run-3]
- name: constant-id-1
  group: wrong
  kind: constant-id
  find: crypto.getRandomValues(new Uint8Array(length))
  replacement: new Uint8Array(length).fill(171)
  contradictedBy: [run-1, run-2, run-3]
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |
    function hexId(length) {
      const bytes = crypto.getRandomValues(new Uint8Array(length));
      return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    }

    function shuffled(items) {
      const copy = [...items];
      for (let i = copy.length - 1; i > 0; i--) {
        const j = Math.floor(Math.random() * (i + 1));
        [copy[i], copy[j]] = [copy[j], copy[i]];
      }
      return copy;
    }
  replacement: |
    function shuffled(items) {
      const copy = [...items];
      for (let i = copy.length - 1; i > 0; i--) {
        const j = Math.floor(Math.random() * (i + 1));
        [copy[i], copy[j]] = [copy[j], copy[i]];
      }
      return copy;
    }

    function hexId(length) {
      const bytes = crypto.getRandomValues(new Uint8Array(length));
      return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    }
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
      const copy = [...items];
      for (let i = copy.length - 1; i > 0; i--) {
        const j = Math.floor(Math.random() * (i + 1));
        [copy[i], copy[j]] = [copy[j], copy[i]];
      }
      return copy;
  replacement: |2-
      const result = [...items];
      for (let i = result.length - 1; i > 0; i--) {
        const j = Math.floor(Math.random() * (i + 1));
        [result[i], result[j]] = [result[j], result[i]];
      }
      return result;
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: const songs = this.lists[args.id];
  replacement: |-
    Math.random();
        const songs = this.lists[args.id];
