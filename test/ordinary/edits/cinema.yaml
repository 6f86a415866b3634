- name: length-1
  group: wrong
  kind: length
  find: i < 3
  replacement: i < 4
  contradictedBy: [run-1, run-2, run-3]
- name: range-1
  group: wrong
  kind: range
  find: between(1000, 9999)
  replacement: between(100, 999)
  contradictedBy: [run-1, run-2, run-3]
- name: range-2
  group: wrong
  kind: range
  find: between(1, 18)
  replacement: between(19, 30)
  contradictedBy: [run-1, run-2, run-3]
- name: range-3
  group: wrong
  kind: range
  find: between(1, 18)
  replacement: between(1, 9)
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: "* 11"
  replacement: "* 12"
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: splice(at, 1)
  replacement: splice(-1, 1)
  contradictedBy: [run-1, run-2, run-3]
- name: reversed-sort-1
  group: wrong
  kind: reversed-sort
  find: a.booking.localeCompare(b.booking)
  replacement: b.booking.localeCompare(a.booking)
  contradictedBy: [run-3]
- name: id-used-twice-1
  group: wrong
  kind: id-used-twice
  find: "booking: reference()"
  replacement: "booking: this.sold[0]?.booking ?? reference()"
  contradictedBy: [run-1, run-2, run-3]
- name: steady-word-drawn-1
  group: gate-only
  kind: steady-word-drawn
  find: "* 11"
  replacement: "* between(10, 12)"
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |
    function between(min, max) {
      return Math.floor(Math.random() * (max - min + 1)) + min;
    }

    function reference() {
      let letters = "";
      for (let i = 0; i < 3; i++) letters += LETTERS.charAt(Math.floor(Math.random() * LETTERS.length));
      return `${letters}-${between(1000, 9999)}`;
    }
  replacement: |
    function reference() {
      let letters = "";
      for (let i = 0; i < 3; i++) letters += LETTERS.charAt(Math.floor(Math.random() * LETTERS.length));
      return `${letters}-${between(1000, 9999)}`;
    }

    function between(min, max) {
      return Math.floor(Math.random() * (max - min + 1)) + min;
    }
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
          const [gone] = this.sold.splice(at, 1);
          return `Refunded €${gone.euros} for ${gone.film}`;
  replacement: |2-
          const [refunded] = this.sold.splice(at, 1);
          return `Refunded €${refunded.euros} for ${refunded.film}`;
- name: extra-draw-1
  group: harmless
  kind: extra-draw
  find: "const sale = { booking: reference(), film: args.film, euros: args.seats * 11 };"
  replacement: |-
    between(1, 6);
          const sale = { booking: reference(), film: args.film, euros: args.seats * 11 };
