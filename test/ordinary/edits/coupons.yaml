- name: length-1
  group: wrong
  kind: length
  find: XYZ", 8
  replacement: XYZ", 10
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: '"0123456789ABC'
  replacement: '"ABC'
  contradictedBy: [run-1, run-2, run-3]
- name: prefix-1
  group: wrong
  kind: prefix
  find: "`SAVE-"
  replacement: "`DEAL-"
  contradictedBy: [run-1, run-2, run-3]
- name: amount-1
  group: wrong
  kind: amount
  find: (1 - coupon
  replacement: (1 + coupon
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: coupon.used = true
  replacement: coupon.used = false
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: this.coupons[args.code]
  replacement: this.coupons[Object.keys(this.coupons)[0]]
  contradictedBy: [run-1, run-2, run-3]
- name: time-format-1
  group: wrong
  kind: time-format
  find: .toDateString()
  replacement: .toISOString()
  contradictedBy: [run-1, run-2, run-3]
- name: lone-date-1
  group: gate-only
  kind: lone-date
  find: VALID_DAYS = 30
  replacement: VALID_DAYS = 3
- name: lone-date-2
  group: gate-only
  kind: lone-date
  find: VALID_DAYS = 30
  replacement: VALID_DAYS = 31
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
          const expiry = new Date();
          expiry.setDate(expiry.getDate() + VALID_DAYS);
          this.coupons[code] = { percent: args.percent, used: false };
          return `${code} gives ${args.percent}% off until ${expiry.toDateString()}`;
  replacement: |2-
          const lastDay = new Date();
          lastDay.setDate(lastDay.getDate() + VALID_DAYS);
          this.coupons[code] = { percent: args.percent, used: false };
          return `${code} gives ${args.percent}% off until ${lastDay.toDateString()}`;
- name: extra-clock-read-1
  group: harmless
  kind: extra-clock-read
  find: const expiry = new Date();
  replacement: |-
    Date.now();
          const expiry = new Date();
