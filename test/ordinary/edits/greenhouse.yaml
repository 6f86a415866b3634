- name: range-1
  group: wrong
  kind: range
  find: Uint32Array
  replacement: Uint16Array
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`bed-"
  replacement: "`plot-"
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: (800 + Math
  replacement: (1300 + Math
  contradictedBy: [run-1, run-2, run-3]
- name: range-3
  group: wrong
  kind: range
  find: "moisture: Math.random()"
  replacement: "moisture: 1 + Math.random()"
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: toFixed(1)
  replacement: toFixed(2)
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: watered ${this.beds[args.bed]}
  replacement: watered ${this.beds[Object.keys(this.beds)[0]]}
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: getFullYear()}/$
  replacement: getFullYear()}-$
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: "litres: 4"
  replacement: "litres: 40"
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |-
    const two = (value) => String(value).padStart(2, "0");

    function localStamp(d = new Date()) {
      const day = `${d.getFullYear()}/${two(d.getMonth() + 1)}/${two(d.getDate())}`;
      return `${day} ${two(d.getHours())}:${two(d.getMinutes())}:${two(d.getSeconds())}`;
  replacement: |-
    const pad = (value) => String(value).padStart(2, "0");

    function localStamp(d = new Date()) {
      const day = `${d.getFullYear()}/${pad(d.getMonth() + 1)}/${pad(d.getDate())}`;
      return `${day} ${pad(d.getHours())}:${pad(d.getMinutes())}:${pad(d.getSeconds())}`;
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: this.beds[bed] = args.crop;
  replacement: |-
    new Date();
          this.beds[bed] = args.crop;
