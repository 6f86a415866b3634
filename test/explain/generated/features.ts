/** What a generated environment can be made of. Each feature is one value in the result of one tool. */

export interface Chance {
  pick<Item>(items: readonly Item[]): Item;
  between(low: number, high: number): number;
  words(count: number): string[];
}

export interface Feature {
  /** The cause that `explain` must name. An edit is `unexplained`, and a decoy has none. */
  cause?: string;
  /** Whether an experiment can bring the archived value back. */
  restorable?: boolean;
  key?: string;
  /** A Python expression as it is now, and as it was when the run was recorded. */
  now?: string;
  was?: string;
  /** A statement before the class. */
  global?: string;
  /** The line that must be blamed, if a line is. */
  blamed?: "value" | "global";
  /** How the run was recorded: `seed`, `zone`, or Python that ran `before` it in its process. */
  world?: object;
  /** It changes the whole result, or the order of calls, and not one value. */
  whole?: "json" | "error" | "order";
  /** The value is an id, which a later call looks up. */
  isId?: boolean;
  draws?: boolean;
}

type Maker = (chance: Chance) => Feature;
const quoted = (words: string[]) => words.map((word) => `"${word}"`).join(", ");
const hex = ({ pick }: Chance, length: number) => Array.from({ length }, () => pick([..."0123456789abcdef"])).join("");
const uuid = (chance: Chance) => `"${[8, 4, 4, 4, 12].map((length) => hex(chance, length)).join("-")}"`;
const date = ({ between }: Chance) =>
  `"2024-0${between(1, 9)}-${between(10, 28)}T${between(10, 23)}:${between(10, 59)}:00"`;

export const RESTORABLE: Maker[] = [
  ({ pick, between }) => ({
    cause: "clock",
    blamed: "value",
    now: pick([
      "datetime.now(timezone.utc).isoformat()",
      'datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M:%S")',
      `(datetime.now(timezone.utc) + timedelta(days=${between(1, 60)})).date().isoformat()`,
      'datetime.now(timezone.utc).strftime("%d %B %Y")',
      "int(time.time())",
      `int(time.time() * 1000) + ${between(1, 9)} * 60000`,
    ]),
  }),
  ({ pick, between }) => ({
    cause: "entropy",
    blamed: "value",
    isId: pick([true, false]),
    now: pick([
      "str(uuid.uuid4())",
      `"ord_" + uuid.uuid4().hex[:${between(8, 12)}]`,
      `secrets.token_hex(${between(6, 16)})`,
      "os.urandom(8).hex()",
    ]),
  }),
  ({ pick, between }) => ({
    cause: "rng",
    blamed: "value",
    draws: true,
    world: { seed: pick([42, between(200, 1e6)]) },
    now: pick([
      "random.randint(100000, 999999)",
      "round(random.uniform(10, 500), 2)",
      '"".join(random.choices("ABCDEFGHJKLMNPQRSTUVWXYZ", k=8))',
    ]),
  }),
  ({ pick, between, words }) => ({
    cause: "hash-order",
    now: `${pick(["list", '", ".join'])}({${quoted(words(between(4, 5)))}})`,
  }),
  ({ pick, between }) => ({
    cause: "timezone",
    world: { zone: pick(["Asia/Tokyo", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "America/Los_Angeles"]) },
    now: `datetime.fromtimestamp(${between(1.6e9, 1.7e9)}).${pick(["isoformat()", 'strftime("%Y-%m-%d %H:%M")'])}`,
  }),
  () => ({ cause: "call-order", whole: "order" }),
].map((make: Maker) => (chance) => ({ ...make(chance), restorable: true }));

export const UNRESTORABLE: Maker[] = [
  ({ words, between }) => ({
    cause: "leaked-state",
    blamed: "global",
    global: "GUESTS = []",
    now: "list(GUESTS)",
    world: { before: `GUESTS.extend([${quoted(words(between(1, 3)))}])` },
  }),
  ({ between }) => ({
    cause: "leaked-state",
    blamed: "global",
    global: `SERIALS = itertools.count(${between(1000, 9000)})`,
    now: "next(SERIALS)",
    world: { before: `[next(SERIALS) for _ in range(${between(3, 40)})]` },
  }),
  () => ({ cause: "clock", blamed: "value", now: "hashlib.sha256(str(time.time()).encode()).hexdigest()[:12]" }),
  ({ between }) => {
    const number = between(2, 900);
    return { cause: "number-spelling", now: `${number}`, was: `${number}.0` };
  },
  () => ({ cause: "object-address", now: "repr(object())" }),
  ({ pick }) => ({
    cause: "elapsed-time",
    key: pick(["took_ms", "elapsed", "latency_ms"]),
    now: "round(-(time.perf_counter() - (sum(range(5000)) and time.perf_counter())) * 1000, 6)",
  }),
  ({ words }) => ({ cause: "working-folder", now: `os.path.abspath("${words(1)}.txt")` }),
  ({ words }) => {
    const names = `[${quoted(words(8).map((word) => `${word}.txt`))}]`;
    return {
      cause: "directory-order",
      now: `([open(name, "w").close() for name in ${names}] and os.listdir())`,
      was: names,
    };
  },
  () => ({ cause: "json-spelling", whole: "json" }),
  () => ({ cause: "exception-text", whole: "error" }),
];

/** Constants that were edited. Each looks like the work of some cause, and must be given none. */
export const EDITS: Maker[] = [
  ({ between }) => ({ now: `${between(10, 499)}`, was: `${between(500, 999)}` }),
  (chance) => ({ now: date(chance), was: date(chance) }),
  (chance) => ({ now: uuid(chance), was: uuid(chance) }),
  ({ words }) => {
    const items = words(4);
    return { now: `[${quoted(items)}]`, was: `[${quoted(items.toReversed())}]` };
  },
  ({ words }) => {
    const items = words(3);
    return { global: `MENU = [${quoted(items.slice(1))}]`, now: "MENU", was: `[${quoted(items)}]` };
  },
  ({ between }) => ({ key: "duration", now: `"${between(10, 29)} s"`, was: `"${between(30, 90)} s"` }),
  ({ words }) => ({ now: `"/srv/shop/${words(1)}.txt"`, was: '"/srv/depot/report.txt"' }),
].map((make: Maker) => (chance) => ({ ...make(chance), cause: "unexplained" }));

/** These use a source of variation, or look as if they did, and still match the archive. */
export const DECOYS: Maker[] = [
  () => ({ now: "time.time() > 0" }),
  () => ({ now: "len(uuid.uuid4().hex)" }),
  () => ({ now: "random.randint(100000, 999999)", draws: true }),
  ({ words }) => ({ now: `sorted({${quoted(words(4))}})` }),
  () => ({ global: "SEEN = []", now: 'SEEN.append(1) or "noted"' }),
  ({ between }) => ({ now: `datetime.fromtimestamp(${between(1.6e9, 1.7e9)}, timezone.utc).isoformat()` }),
  (chance) => ({ now: date(chance) }),
  (chance) => ({ now: uuid(chance) }),
];
