# The conversations that logger/log.ts holds with each file in tools/.
#
# Run 1 makes `calls`; runs 2 and 3 go on with the first one and two of `more`. In an argument, $n is the run's number,
# and $1, $2... are the ids that the results have shown so far, in order: the matches of `ids`, or of its group.
# +$1 is that id as a number.

hotel.py:
  ids: &uuid "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
  timestamps: true
  calls:
    - book: { guest: Ana, nights: 2 }
    - book: { guest: Bo, nights: $n }
    - cancel: { id: $2 }
    - bookings: {}
  more:
    - book: { guest: Cy, nights: 5 }
    - cancel: { id: $2 }

helpdesk.py:
  ids: "TKT-[0-9A-F]{8}"
  pauseMs: 400
  calls:
    - open: { subject: Printer jam }
    - open: { subject: VPN drops $n times a day }
    - open: { subject: New badge }
    - close: { ticket: $2 }
    - queue: {}
  more:
    - close: { ticket: $1 }
    - queue: {}

airline.py:
  ids: '\b[A-Z2-9]{6}\b'
  timezone: America/Chicago
  calls:
    - reserve: { name: Okafor, bags: $n }
    - reserve: { name: Lindqvist, bags: 0 }
    - check_in: { pnr: $1 }
    - lookup: { pnr: $2 }
  more:
    - lookup: { pnr: $1 }
    - check_in: { pnr: $2 }

library_loans.py:
  ids: 'L\d{5}'
  timezone: Europe/Berlin
  calls:
    - borrow: { title: Middlemarch }
    - borrow: { title: Dune $n }
    - give_back: { loan: $1 }
    - loans: {}
  more:
    - borrow: { title: Emma }
    - loans: {}

api_keys.py:
  ids: "key_[0-9a-f]{12}"
  timestamps: true
  calls:
    - create_key: { label: ci }
    - create_key: { label: staging-$n }
    - rotate: { key_id: $1 }
    - revoke: { key_id: $2 }
    - list_keys: {}
  more:
    - rotate: { key_id: $1 }
    - list_keys: {}

gift_cards.py:
  ids: '\b6035\d{12}\b'
  calls:
    - issue: { amount: 50 }
    - issue: { amount: 25 }
    - spend: { card: $1, amount: $n }
    - balance: { card: $2 }
  more:
    - balance: { card: $1 }
    - spend: { card: $2, amount: 90 }

weather_station.py:
  ids: "obs-[0-9a-f]{6}"
  timezone: Asia/Tokyo
  pauseMs: 300
  calls:
    - observe: { site: harbour }
    - observe: { site: ridge $n }
    - flag: { id: $1 }
    - summary: {}
  more:
    - observe: { site: valley }
    - summary: {}

raffle.py:
  ids: "draw-[0-9a-f]{8}"
  calls:
    - enter: { names: [Ada, Ben, Cleo, Dev, Eve] }
    - enter: { names: [Finn, Guest $n] }
    - draw: { winners: 3 }
    - result: { draw: $1 }
    - running_order: {}
  more:
    - draw: { winners: 2 }
    - result: { draw: $2 }

notes_db.py:
  ids: '\b[0-9a-f]{16}\b'
  pauseMs: 600
  calls:
    - add: { body: buy flour }
    - add: { body: call plumber $n }
    - pin: { id: $2 }
    - all: {}
  more:
    - add: { body: water ferns }
    - all: {}

parking.py:
  ids: '"ticket": (\d+)'
  timestamps: true
  timezone: Australia/Sydney
  calls:
    - enter: { plate: KX51 ABC, hours: 2 }
    - enter: { plate: LM09 ZZT, hours: $n }
    - leave: { ticket: +$1 }
    - parked: {}
  more:
    - enter: { plate: AB12 CDE, hours: 4 }
    - parked: {}

recipe_tags.py:
  ids: "rcp_[a-z0-9]{7}"
  calls:
    - save: { name: dal, tags: [vegan, quick, spicy] }
    - save: { name: stew $n, tags: [winter, spicy, quick] }
    - common: { a: $1, b: $2 }
    - tags: {}
  more:
    - tag: { id: $1, tag: cheap }
    - tags: {}

lab_samples.py:
  ids: 'S-\d{4}'
  calls:
    - register: { material: soil }
    - register: { material: water $n }
    - measure: { sample: $1 }
    - measure: { sample: $2 }
    - report: {}
  more:
    - assign: { sample: $1 }
    - report: {}

stock_quotes.py:
  ids: 'ORD\d{13}-\d{3}'
  timestamps: true
  calls:
    - quote: { symbol: ACME }
    - buy: { symbol: ACME, shares: 10 }
    - buy: { symbol: GLOBEX, shares: $n }
    - status: { order: $1 }
  more:
    - quote: { symbol: GLOBEX }
    - status: { order: $2 }

crm_contacts.py:
  ids: *uuid
  calls:
    - new_lead: { source: webinar }
    - new_lead: { source: fair $n }
    - qualify: { id: $1 }
    - pipeline: {}
  more:
    - new_lead: { source: referral }
    - pipeline: {}

demo_accounts.py:
  ids: 'user-\d{6}'
  calls:
    - provision: { plan: free }
    - provision: { plan: team-$n }
    - suspend: { user: $2 }
    - show: { user: $1 }
  more:
    - show: { user: $2 }
    - provision: { plan: pro }

event_log.py:
  ids: '\b[0-9A-HJKMNP-TV-Z]{26}\b'
  pauseMs: 150
  calls:
    - append: { kind: signup }
    - append: { kind: login $n }
    - append: { kind: purchase }
    - when: { id: $2 }
    - after: { id: $1 }
  more:
    - append: { kind: logout }
    - after: { id: $2 }

invoices_orm.py:
  ids: *uuid
  timestamps: true
  calls:
    - create: { customer: Initech, cents: 12000 }
    - create: { customer: Hooli, cents: $n }
    - pay: { id: $1 }
    - unpaid: {}
  more:
    - create: { customer: Umbrella, cents: 990 }
    - unpaid: {}

kennel_orm.py:
  ids: *uuid
  timezone: America/Los_Angeles
  calls:
    - admit: { name: Biscuit, kg: 12 }
    - admit: { name: Mochi, kg: $n }
    - roster: {}
    - discharge: { id: $1 }
    - roster: {}
  more:
    - admit: { name: Rex, kg: 30 }
    - roster: {}

todo_models.py:
  ids: *uuid
  pauseMs: 250
  calls:
    - add: { title: File taxes }
    - add: { title: Fix gate $n }
    - complete: { id: $1 }
    - pending: {}
  more:
    - add: { title: Book dentist }
    - pending: {}

device_fleet.py:
  ids: *uuid
  calls:
    - enroll: { model: thermostat }
    - enroll: { model: camera v$n }
    - retire: { device: $1 }
    - fleet: {}
  more:
    - enroll: { model: lock }
    - fleet: {}

chat_rooms.py:
  ids: *uuid
  timestamps: true
  pauseMs: 200
  calls:
    - post: { text: hello }
    - post: { text: agenda item $n }
    - react: { message: $1, emoji: tada }
    - history: {}
  more:
    - post: { text: bye }
    - history: {}

print_shop.py:
  ids: 'job-[0-9a-f]{4}-\d+'
  calls:
    - submit: { pages: 12 }
    - submit: { pages: $n }
    - cancel: { job: $1 }
    - about: {}
  more:
    - submit: { pages: 40 }
    - about: {}

backups.py:
  ids: "snap-([0-9a-f]{12})"
  calls:
    - snapshot: { volume: home }
    - snapshot: { volume: data$n }
    - restore: { digest: $1 }
    - prune: { digest: $2 }
    - catalogue: {}
  more:
    - snapshot: { volume: logs }
    - catalogue: {}

insurance_claims.py:
  ids: 'CLM-\d{8}-[A-Z]{4}'
  timezone: Asia/Kolkata
  timestamps: true
  calls:
    - file_claim: { amount: 1800 }
    - file_claim: { amount: 420 }
    - approve: { claim: $1 }
    - export: {}
  more:
    - approve: { claim: $2 }
    - export: {}

dice_table.py:
  ids: "hero#[0-9a-f]{4}"
  calls:
    - join: { name: Tamsin }
    - join: { name: Orrin $n }
    - attack: { target: $1 }
    - loot: {}
    - party: {}
  more:
    - attack: { target: $2 }
    - party: {}

trial_plans.py:
  ids: "sub_[A-Za-z0-9]{14}"
  calls:
    - start_trial: { email: ana@example.com }
    - start_trial: { email: bo$n@example.com }
    - upgrade: { subscription: $2 }
    - get: { subscription: $1 }
  more:
    - get: { subscription: $2 }
    - upgrade: { subscription: $1 }

bank_transfers.py:
  ids: '\bNL\d\dDEMO\d{10}\b'
  timezone: Europe/Amsterdam
  calls:
    - open_account: { deposit: 500 }
    - open_account: { deposit: 20 }
    - transfer: { source: $1, target: $2, amount: $n }
    - balances: {}
  more:
    - transfer: { source: $2, target: $1, amount: 7 }
    - balances: {}

pizza_delivery.py:
  ids: '#(\d{4})\b'
  timezone: Europe/London
  calls:
    - order: { pizza: margherita, count: 2 }
    - order: { pizza: diavola, count: $n }
    - track: { number: +$2 }
    - kitchen: {}
  more:
    - track: { number: +$1 }
    - order: { pizza: funghi, count: 1 }

cart.mjs:
  ids: *uuid
  timestamps: true
  calls:
    - add: { sku: mug, qty: 2 }
    - add: { sku: tea, qty: $n }
    - remove: { lineId: $1 }
    - checkout: {}
  more:
    - add: { sku: mug, qty: 1 }
    - checkout: {}

kanban.mjs:
  ids: "card_[a-z0-9]+"
  pauseMs: 300
  calls:
    - create: { title: Write brief }
    - create: { title: Review draft $n }
    - move: { id: $2, column: doing }
    - board: {}
  more:
    - move: { id: $1, column: done }
    - board: {}

short_links.ts:
  ids: 'sho\.example/([\w-]{10})'
  calls:
    - shorten: { url: "https://example.com/a" }
    - shorten: { url: "https://example.com/p/$n" }
    - visit: { slug: $1 }
    - stats: {}
  more:
    - visit: { slug: $2 }
    - stats: {}

coupons.mjs:
  ids: "SAVE-[0-9A-Z]{8}"
  calls:
    - mint: { percent: 10 }
    - mint: { percent: 25 }
    - redeem: { code: $2, price: 80 }
    - redeem: { code: $2, price: $n }
  more:
    - redeem: { code: $1, price: 40 }
    - mint: { percent: 5 }

shipments.ts:
  ids: '\b[0-9A-HJKMNP-TV-Z]{26}\b'
  timestamps: true
  pauseMs: 120
  calls:
    - ship: { to: Lyon, kg: 3 }
    - ship: { to: Porto, kg: $n }
    - deliver: { id: $1 }
    - manifest: {}
  more:
    - ship: { to: Graz, kg: 8 }
    - manifest: {}

clinic.ts:
  ids: *uuid
  timezone: America/New_York
  calls:
    - register: { name: Ines }
    - schedule: { patient: $1, inDays: 7 }
    - schedule: { patient: $1, inDays: $n }
    - cancel: { appointment: $2 }
    - agenda: {}
  more:
    - register: { name: Tomas }
    - agenda: {}

meter_readings.mjs:
  ids: *uuid
  calls:
    - record: { kwh: 1200 }
    - record: { kwh: 1260 }
    - dispute: { reading: $2 }
    - bill: {}
  more:
    - record: { kwh: 1391 }
    - bill: {}

door_codes.cjs:
  ids: '\b[0-9a-f]{24}\b'
  timestamps: true
  calls:
    - invite: { guest: Noor }
    - invite: { guest: Courier $n }
    - resend: { pass: $1 }
    - withdraw: { pass: $2 }
    - guests: {}
  more:
    - resend: { pass: $1 }
    - guests: {}

uploads.mjs:
  ids: 'up_[\w-]{22}'
  calls:
    - begin: { name: report.pdf, bytes: 2048 }
    - begin: { name: scan$n.png, bytes: 512 }
    - finish: { upload: $1 }
    - pending: {}
  more:
    - finish: { upload: $2 }
    - pending: {}

ballots.ts:
  ids: '\b[0-9a-f]{20}\b'
  calls:
    - vote: { choice: park }
    - vote: { choice: library }
    - vote: { choice: option $n }
    - verify: { receipt: $2 }
    - tally: {}
  more:
    - verify: { receipt: $1 }
    - vote: { choice: park }

warehouse_db.mjs:
  ids: '\b[0-9A-F]{12}\b'
  pauseMs: 500
  calls:
    - receive: { item: bolts, qty: 200 }
    - receive: { item: hinges, qty: 40 }
    - pick: { lot: $1, qty: $n }
    - stock: {}
  more:
    - pick: { lot: $2, qty: 5 }
    - stock: {}

gym_members.ts:
  ids: '\bM[0-9a-f]{8}\b'
  timezone: Europe/Madrid
  calls:
    - join: { name: Lucia }
    - join: { name: Pau $n }
    - freeze: { member: $1 }
    - members: {}
  more:
    - join: { name: Irene }
    - prize: {}

playlist.mjs:
  ids: "pl-[0-9a-f]{12}"
  calls:
    - create: { songs: [Aria, Blue, Coda, Drift, Echo] }
    - create: { songs: [Fable, Glow, Hymn $n] }
    - shuffle: { id: $1 }
    - surprise: { id: $2 }
  more:
    - shuffle: { id: $2 }
    - surprise: { id: $1 }

taxi.ts:
  ids: 'ride_\d{13}_[a-z0-9]+'
  timezone: America/Sao_Paulo
  timestamps: true
  calls:
    - request: { km: 12 }
    - request: { km: $n }
    - finish: { ride: $1 }
    - active: {}
  more:
    - finish: { ride: $2 }
    - active: {}

cinema.js:
  ids: '\b[A-Z]{3}-\d{4}\b'
  timezone: Europe/Paris
  calls:
    - buy: { film: Metropolis, seats: 2 }
    - buy: { film: Vertigo, seats: $n }
    - refund: { booking: $1 }
    - sales: {}
  more:
    - buy: { film: Ran, seats: 4 }
    - sales: {}

deploys.mjs:
  ids: '\bd-[a-z0-9]{12,}\b'
  pauseMs: 200
  calls:
    - deploy: { service: api }
    - deploy: { service: web-$n }
    - rollback: { id: $1 }
    - status: {}
  more:
    - deploy: { service: worker }
    - status: {}

barcodes.ts:
  ids: '\b20\d{11}\b'
  calls:
    - label: { product: oat milk, price: 2.4 }
    - label: { product: rye loaf, price: $n }
    - scan: { ean: $1 }
    - markdown: { ean: $2 }
    - scan: { ean: $2 }
  more:
    - label: { product: figs, price: 5 }
    - scan: { ean: $3 }

survey.mjs:
  ids: *uuid
  calls:
    - enrol: { name: Kit }
    - enrol: { name: Lou $n }
    - questions: { respondent: $1 }
    - drop: { respondent: $2 }
    - panel: {}
  more:
    - enrol: { name: Max }
    - panel: {}

greenhouse.mjs:
  ids: 'bed-\d+'
  timezone: Pacific/Auckland
  pauseMs: 350
  calls:
    - plant: { crop: basil }
    - plant: { crop: chilli $n }
    - probe: { bed: $1 }
    - water: { bed: $2 }
    - diary: {}
  more:
    - water: { bed: $1 }
    - diary: {}

repairs.ts:
  ids: "RMA[0-9A-F]{10}"
  calls:
    - intake: { device: kettle }
    - intake: { device: radio $n }
    - quote: { rma: $2, hours: 2 }
    - bench: {}
  more:
    - quote: { rma: $1, hours: 1 }
    - bench: {}
