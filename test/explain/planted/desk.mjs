/** Tools with planted causes and decoys. A comment of the form `// at NAME` marks a line that is to be blamed. */
import { createHash, randomUUID } from "node:crypto";

const STARTED = Date.now(); // at started
const CALLS = [];
const PRICES = { tea: 12 };
const MENU = ["tea"];
let serials = 1001; // at serial
const SETTINGS = { currency: "EUR" }; // at currency

const draw = () => Math.floor(Math.random() * 1_000_000); // at draw
const localTime = (date) => date.toLocaleString("sv-SE");

export class Environment {
  static guests = []; // at invite
  notes = [];
  mails = [];
  orders = new Map();
  balance = 0;
  menu = MENU;

  call(tool, args) {
    CALLS.push(tool);
    this.logged = [Date.now(), randomUUID()];
    const result = this[tool](args);
    this.finished = Date.now();
    return result;
  }

  state() {
    return { mails: this.mails };
  }

  verdict() {
    return { success: !this.refused };
  }

  now = () => new Date(); // at now
  stamp = () => this.now().toISOString();
  due = () => `Due on ${new Date(this.now().getTime() + 30 * 86_400_000).toUTCString()}`;
  epoch = () => ({ expires: Math.floor(this.now().getTime() / 1000) + 3600 });
  elapsed() {
    const start = Date.now();
    return `took ${Date.now() - start} ms`; // at elapsed
  }
  offer = () => (this.now() < 1_716_000_000_000 ? "open" : "closed");
  digest = () => createHash("sha256").update(this.stamp()).digest("hex").slice(0, 12);
  uptime = () => `up since ${Math.floor(STARTED / 1000)}`;
  note = () => this.notes.push(this.stamp()) && "noted";
  read_notes = () => this.notes;
  mail = () => this.mails.push({ at: this.stamp() }) && "sent";
  local = () => localTime(new Date(1_700_000_000_000)).slice(0, 16);
  local_now() {
    const now = this.now();
    return `${localTime(now).replace(" ", "T")}${/GMT(\S+)/.exec(now.toString())[1]}`;
  }

  code() {
    this.last = draw();
    return `code ${this.last}`;
  }
  redeem({ code }) {
    this.refused = code !== this.last;
    return this.refused ? "refused" : "accepted";
  }
  shuffle = () => Math.random() >= 0 && "ok"; // at shuffle

  order() {
    const id = randomUUID(); // at order
    this.orders.set(id, "tea");
    return { id };
  }
  receipt = () => ({ ...this.order(), at: this.stamp() });
  lookup = ({ id }) => (this.orders.has(id) ? { id, item: this.orders.get(id) } : "no such order");

  price = () => ({ price: PRICES.tea });
  coded_price = () => ({ code: draw(), price: PRICES.tea });
  stamped_price = () => ({ at: this.stamp(), price: PRICES.tea });
  offset_code() {
    const code = draw();
    return { code, next: code + 2 };
  }
  list_menu = () => this.menu;

  deposit() {
    this.balance += 50;
    return "deposited";
  }
  withdraw = () => (this.balance ? "paid out" : "not enough money");

  serial = () => `T-${serials++}`;
  set_currency = ({ currency }) => Object.assign(SETTINGS, { currency }) && "ok";
  currency = () => SETTINGS.currency;
  invite = () => ({ guests: Environment.guests });

  total = () => '{"total":25}';
  expiry() {
    const day = new Date(1_603_958_400_000);
    day.setDate(day.getDate() + 5);
    return day.toISOString();
  }
  fail() {
    throw new TypeError("the cart of this customer is empty");
  }
  thread = () => `thread ${process.hrtime.bigint()}`;
}
