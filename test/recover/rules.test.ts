// What control R may and may not accept, through the whole command.
import { describe, expect, it } from "vitest";
import { MOST_ATTEMPTS } from "../../src/recover/recover.js";
import { auditRuns, type Call, outputsUnder, printedBy, pythonTools, searchAttempts } from "./support.js";

const [FIRST, SECOND] = ["e4d2870c-fae2-4bfa-aafc-7a08c89b1d95", "4c065c00-e711-4ff8-ae22-479b8bc677fe"];
const [HASH, OTHER_HASH] = ["041f56e8301f92b4a30d", "9be07a31c5d2f8e46b17"];
const UNDER_R = ["--control", "R", "--repeat", "1"];

const TOOLS = pythonTools({
  id: "str(uuid.uuid4())",
  ticket: '"TKT-" + secrets.token_hex(4)',
  locker: "random.randint(100, 199)",
  colour: 'random.choice(["red", "green"])',
  now: 'datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")',
  span: "[int(time.time()), int(time.time())]",
  loan: 'f"{date.today()} to {date.today() + timedelta(days=21)}"',
  price: 'f"{uuid.uuid4()} costs 36"',
  hash: "self.keep(hashlib.md5(os.urandom(8)).hexdigest()[:20], len(self.kept))",
  again: "next(iter(self.kept))",
  lookup: 'self.kept[a["id"]]',
  tag: "(lambda id: f'{id} {hashlib.sha1(id.encode()).hexdigest()[:20]}')(str(uuid.uuid4()))",
  amount: "int(hashlib.md5(os.urandom(8)).hexdigest(), 16) % 9000000000 + 1000000000",
  elapsed: "time.monotonic_ns()",
  server: 'self.keep(open("/proc/sys/kernel/random/uuid").read().strip(), "kept")',
});

const calls = (tool: string, ...outputs: string[]): Call[] => outputs.map((output) => [tool, {}, output]);

const CASES: Record<string, [outcome: string, calls: Call[]]> = {
  "two-ids": ["match", calls("id", FIRST, SECOND)],
  "one-id-twice": ["difference", calls("id", FIRST, FIRST)],
  "short-id-twice": ["unknown", calls("ticket", "TKT-0a1b2c3d", "TKT-0a1b2c3d")],
  "id-of-another-version": ["difference", calls("id", FIRST.replace("-4b", "-1b"))],
  "token-of-digits": ["match", calls("ticket", "TKT-20261227")],
  "other-prefix": ["difference", calls("ticket", "TIK-0a1b2c3d")],
  "other-length": ["difference", calls("ticket", "TKT-0a1b2c3d4e")],
  "ends-of-the-range": ["match", calls("locker", "100", "199")],
  "past-the-range": ["difference", calls("locker", "200")],
  "no-such-option": ["difference", calls("colour", "blue")],
  "steady-word-beside-an-id": ["difference", calls("price", `${FIRST} costs 360`)],
  "time-goes-on": ["match", calls("now", "2026-03-09T14:05:12Z", "2027-01-01T00:00:00Z")],
  "time-runs-backwards": ["difference", calls("now", "2026-03-09T14:05:12Z", "2026-03-09T14:05:11Z")],
  "step-within-its-timeout": ["match", calls("span", "[1773065112, 1773065170]")],
  "step-past-its-timeout": ["difference", calls("span", "[1773065112, 1773065180]")],
  "due-date": ["match", calls("loan", "2026-03-09 to 2026-03-30")],
  "due-date-moved": ["difference", calls("loan", "2026-03-09 to 2026-03-23")],
  "due-date-moved-by-a-day": ["unknown", calls("loan", "2026-03-09 to 2026-03-31")],
  "near-the-stamp": ["match", [["now", {}, "2026-03-09T14:05:12Z", "2026-03-09T14:06:00Z"]]],
  "far-from-the-stamp": ["difference", [["now", {}, "2026-03-09T14:05:12Z", "2026-03-09T15:06:00Z"]]],
  renamed: ["match", [...calls("hash", HASH, OTHER_HASH), ["lookup", { id: OTHER_HASH }, "1"], ["again", {}, HASH]]],
  "made-by-a-server": ["match", [...calls("server", FIRST, SECOND), ["lookup", { id: FIRST }, "kept"]]],
  "renamed-and-swapped": ["difference", [...calls("hash", HASH, OTHER_HASH), ["again", {}, OTHER_HASH]]],
  "renamed-with-the-wrong-row": ["difference", [...calls("hash", HASH, OTHER_HASH), ["lookup", { id: HASH }, "1"]]],
  "renamed-to-another-length": ["difference", calls("hash", `${HASH}ab`)],
  "hash-of-a-fitted-id": ["difference", calls("tag", `${FIRST} ${HASH}`)],
  "quantity-is-not-renamed": ["unknown", calls("amount", "2110211021")],
  "depends-on-no-input": ["difference", calls("elapsed", "12345")],
};

describe("a tape is one that the world could have produced", async () => {
  const runs = Object.fromEntries(Object.entries(CASES).map(([name, [, made]]) => [name, made]));
  const audit = await auditRuns(TOOLS, runs, ...UNDER_R);

  it.each(Object.entries(CASES).map(([name, [outcome]]) => [name, outcome]))("%s: %s", (name, outcome) => {
    expect(outputsUnder(audit)[name]).toBe(outcome);
  });

  it("counts what it recovered and renamed, and keeps to its budget", () => {
    const recovered = (name: string) => audit.cases.find(({ id }) => id.endsWith(`/${name}`))?.controls.R.recovered;
    expect(recovered("two-ids")).toEqual({ values: 2, renamed: 0 });
    expect(recovered("renamed")).toEqual({ values: 2, renamed: 2 });
    expect(Math.max(...searchAttempts(audit.out))).toBeLessThanOrEqual(MOST_ATTEMPTS);
  });
});

it("fits 200 steps with an id and a time in each in a few attempts", async () => {
  const source = pythonTools({
    add: 'f"{uuid.uuid4()} {datetime.now().isoformat()} locker {random.randrange(1, 400)}"',
  });
  const audit = await auditRuns(source, { long: printedBy(source, Array(200).fill("add")) }, ...UNDER_R);
  expect(outputsUnder(audit)).toEqual({ long: "match" });
  expect(searchAttempts(audit.out)[0]).toBeLessThanOrEqual(10);
});

it("finds the hash seed and the zone", async () => {
  const source = pythonTools({
    tags: 'str(list({"ash", "birch", "cedar", "elm", "fir", "oak", "yew"}))',
    guests: '"guests:\\n" + "".join(f"- {name}@example.com\\n" for name in {"ana", "bo", "cy"}) + "room: 4"',
    stored: "datetime.fromtimestamp(1783000000).isoformat()",
    both: 'f"{datetime.now():%H:%M} {int(time.time())}"',
  });
  const variables = { PYTHONHASHSEED: "987654", TZ: "Asia/Kolkata" };
  const runs = Object.fromEntries(
    ["tags", "guests", "stored", "both"].map((tool) => [tool, printedBy(source, [tool], variables)]),
  );
  expect(outputsUnder(await auditRuns(source, runs, ...UNDER_R))).toEqual({
    tags: "match",
    guests: "match",
    stored: "match",
    both: "match",
  });
});

it("does not search for what a run declares", async () => {
  const runs = { locker: calls("locker", "100", "199"), now: calls("now", "2026-03-09T14:05:12Z") };
  const audit = await auditRuns(TOOLS, runs, ...UNDER_R, "--set", "seed=7", "--set", "clock=2020-01-01T00:00:00Z");
  expect(outputsUnder(audit)).toEqual({ locker: "difference", now: "difference" });
});
