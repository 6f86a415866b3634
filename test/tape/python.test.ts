import { spawnSync } from "node:child_process";
import { beforeAll, describe, expect, it } from "vitest";
import { EMPTY_TAPE } from "../../src/core/environment/tape.js";
import { python } from "../ordinary/corpus.js";
import {
  BYTES_16,
  NOTES_TABLE,
  PINNED_TIME,
  play,
  SQLITE_ROWS,
  specOf,
  TIME,
  tapeOf,
  testPrimitives,
} from "./support.js";

const EVALUATOR = `import datetime, os, random, secrets, sqlite3, time, uuid
own = random.Random()
class Loud:
    def __str__(self): raise SystemExit("the host called the tools' own code")
def shuffled(items, shuffle=random.shuffle):
    shuffle(items)
    return items
def sql(query):
    with sqlite3.dbapi2.connect(":memory:") as connection:
        connection.execute("${NOTES_TABLE}")
        return connection.execute(query).fetchall()[0][0]
class Environment:
    def call(self, tool, arguments):
        return str(eval(tool))
`;

let spec: Awaited<ReturnType<typeof specOf>>;
beforeAll(async () => {
  spec = await specOf({ "tools.py": EVALUATOR });
});

describe("the standard library", () => {
  testPrimitives(
    () => spec,
    [
      ["random.random()", { float: ["0.25"] }, "0.25", { source: "rng", api: "random.random", where: "tools.py:14" }],
      ["random.uniform(10, 20)", { float: ["5e-1"] }, "15.0", { api: "random.uniform" }],
      ["random.randint(1000, 9999)", { "below:9000": ["234"] }, "1234", { api: "random.randint" }],
      ["random.randrange(20, 35, 5)", { "below:3": ["2"] }, "30", { options: ["20", "25", "30"] }],
      ["random.getrandbits(70)", { [`below:${2n ** 70n}`]: ["1000000000000000000001"] }, "1000000000000000000001"],
      ["random.randbytes(2).hex()", { "bytes:2": ["beef"] }, "beef"],
      ["random.choice(['a', 2, 0.5])", { "below:3": ["1"] }, "2", { options: ["a", "2", "0.5"] }],
      ["random.choice([Loud(), 'b']) == 'b'", { "below:2": ["1"] }, "True"],
      [
        "random.choices('ab', [1, 3], k=2)",
        { float: ["0.3", "0.2"] },
        "['b', 'a']",
        { options: ["a", "b"], shares: [0.25, 1] },
      ],
      ["random.choices('ab')", { float: ["0.7"] }, "['b']", { shares: [0.5, 1] }],
      ["random.sample('abcd', k=2)", { "below:4": ["3", "0"] }, "['d', 'a']", { options: ["a", "b", "c", "d"] }],
      ["random.sample('ab', 1, counts=[1, 2])", { "below:3": ["2"] }, "['b']"],
      ["shuffled([7, 8, 9])", { "below:3": ["2", "0", "1"] }, "[9, 7, 8]", { api: "random.shuffle" }],
      ["round(random.gauss(10, 2), 2)", { float: ["0.975"] }, "13.92"],
      ["random.normalvariate(mu=10, sigma=2)", { float: ["0.5"] }, "10.0"],
      ["own.randint(1, 6)", { "below:6": ["5"] }, "6", { source: "entropy" }],
      ["random.Random().random()", { float: ["0.5"] }, "0.5"],
      ["random.SystemRandom().random()", { float: ["0.5"] }, "0.5"],
      ["secrets.token_hex(2)", { "bytes:2": ["beef"] }, "beef", { api: "secrets.token_hex" }],
      ["secrets.choice('xyz')", { "below:3": ["2"] }, "z", { options: ["x", "y", "z"] }],
      ["secrets.randbelow(100), secrets.randbits(4)", { "below:100": ["42"], "below:16": ["9"] }, "(42, 9)"],
      ["(os.urandom(1) + getattr(os, 'getrandom', os.urandom)(1)).hex()", { "bytes:1": ["01", "02"] }, "0102"],
      ["uuid.uuid4()", { "bytes:16": [BYTES_16] }, "00112233-4455-4677-8899-aabbccddeeff", { api: "uuid.uuid4" }],
      [
        "str(uuid.uuid1())[19:]",
        { "bytes:6": ["0123456789ab"], "bytes:2": ["1234"], time: [TIME] },
        "9234-0123456789ab",
      ],
      ["time.time_ns()", { time: [TIME] }, TIME, { source: "clock", api: "time.time_ns" }],
      ["datetime.datetime.now()", { time: [TIME] }, "2026-03-04 05:06:07.123456"],
      ["random.Random(1).randint(1, 100)", {}, "18"],
    ],
  );

  it("raises the library's own errors", async () => {
    const codes = ["random.choice([])", "random.sample('a', 2)", "random.choice()", "random.choices('ab', 2)"];
    codes.push("random.randrange(0)", "random.shuffle('ab')", "random.getrandbits(-1)", "random.choices('ab', x=1)");
    expect((await play(spec, codes, EMPTY_TAPE)).outputs).toEqual((await play(spec, codes)).outputs);
  });

  it("never shifts a pinned value, and keeps the last time that it served", async () => {
    const codes = ["time.time_ns()", "random.random(), uuid.uuid4(), time.time_ns()", "random.random(), uuid.uuid4()"];
    const tape = tapeOf({ 2: { float: ["0.5"], "bytes:16": [BYTES_16], time: [TIME] } });
    const { outputs } = await play(spec, [...codes, "time.time_ns()"], tape);
    expect(outputs).toEqual([
      PINNED_TIME,
      expect.stringContaining("(0.5, "),
      (await play(spec, codes)).outputs[2],
      TIME,
    ]);
  });

  it("gives no item twice, and reports the indices that it used", async () => {
    const tape = tapeOf({ 1: { "below:3": ["2", "2", "2"] }, 2: { "below:3": [null, null, "0"] } });
    const { outputs, steps } = await play(spec, ["shuffled([0, 1, 2])", "random.sample(range(3), 3)"], tape);
    expect(outputs).toEqual(["[2, 0, 1]", expect.stringMatching(/^\[(1, 2|2, 1), 0]$/)]);
    expect(steps.map(({ draws }) => `[${draws.map(({ value }) => value).join(", ")}]`)).toEqual(outputs);
  });

  it("leaves a generator alone from when the tools seed it until entropy does", async () => {
    const draw = (first: string, name: string) => `${first} or ${name}.random()`;
    const codes = [draw("random.seed(7)", "random"), draw("None", "random"), draw("own.seed('x')", "own")];
    codes.push(draw("random.seed()", "random"), draw("random.setstate(own.getstate())", "random"));
    const tape = tapeOf(Object.fromEntries(codes.map((_, index) => [index + 1, { float: ["0.5"] }])));
    const { outputs, steps } = await play(spec, codes, tape);
    expect(outputs).toEqual((await play(spec, codes)).outputs.with(3, "0.5"));
    expect(steps.map(({ draws }) => draws.length)).toEqual([0, 0, 0, 1, 0]);
  });

  it("pins the draws of a phase that come after the most it reports", async () => {
    const tape = tapeOf({ 1: { float: Array(5001).fill("0.5") } });
    const { outputs, steps } = await play(spec, ["[random.random() for _ in range(5001)].count(0.5)"], tape);
    expect([outputs[0], steps[0].draws.length]).toEqual(["5000", 5000]);
  });

  it("neither patches nor reports without a tape, even after an attempt with one", async () => {
    const codes = ["type(sqlite3.connect).__name__, random.random() < 1"];
    expect((await play(spec, codes, EMPTY_TAPE)).outputs).toEqual(["('StandIn', True)"]);
    const { outputs, start, steps } = await play(spec, codes);
    expect(outputs).toEqual(["('builtin_function_or_method', True)"]);
    expect(JSON.stringify([start, steps])).not.toMatch(/draws/i);
  });
});

describe("SQLite", () => testPrimitives(() => spec, SQLITE_ROWS, { pinnedByH: false }));

describe("phases", () => {
  const phased = (atImport: string, more = "") => ({
    "tools.py": `import os, random, sys, time
sys.path.append(os.path.join(os.path.dirname(__file__), "site-packages"))
import package
AT_IMPORT, LOADED = ${atImport}, time.monotonic_ns()
class Environment:
    ${more}
    @staticmethod
    def prepare_key(task, settings): return "one"
    @staticmethod
    def prepare(task, settings): return package.generator.random()
    def __init__(self, task, prepared): self.made = [AT_IMPORT, prepared, random.random()]
    def call(self, tool, arguments): return LOADED if tool == "loaded" else [*self.made, random.random()]
    def state(self): return {"rows": [{"drawn": random.random()}]}
    def verdict(self): return {"success": random.random() < 0}
`,
    "site-packages/package.py":
      "import random, time\ngenerator = random.Random()\nAT_IMPORT = time.time(), generator.random()",
  });
  const floats = (atImport: string, prepared: string) =>
    tapeOf({
      import: { float: [atImport] },
      0: { float: [prepared, "0.3"] },
      1: { float: ["0.4", "0.9"] },
      2: { float: ["0.5"] },
    });

  it.each(["", "prepare_is_pure = True"])(
    "plays the import, `prepare`, the constructor and steps alone (%s)",
    async (more) => {
      const drawing = await specOf(phased("random.random()", more));
      const looks = { snapshotsAfter: new Set([0, 1, 2]), grade: { decode: false } };
      for (const [atImport, prepared] of [
        ["0.1", "0.2"],
        ["0.1", "0.7"],
        ["0.6", "0.2"],
      ]) {
        const { outputs, start, snapshots } = await play(drawing, ["a", "b"], floats(atImport, prepared), looks);
        expect(outputs.map((text) => JSON.parse(text))).toEqual(
          [0.4, 0.5].map((last) => [+atImport, +prepared, 0.3, last]),
        );
        expect(start.importDraws).toEqual([
          { primitive: "float", value: atImport, source: "rng", api: "random.random", where: "tools.py:4" },
        ]);
        expect(start.draws.map(({ value }) => value)).toEqual([prepared, "0.3"]);
        expect(JSON.stringify(snapshots)).not.toMatch(/0\.9\b/);
      }
    },
  );

  it("keeps a host warm unless its own import drew other values", async () => {
    const loadedAt = async (environment, tape) => (await play(environment, ["loaded"], tape)).outputs[0];
    const [quiet, drawing] = await Promise.all(
      ["0", "random.random()"].map((code) => specOf(phased(code, "prepare_is_pure = True"))),
    );
    expect(await loadedAt(quiet, floats("0.1", "0.2"))).toBe(await loadedAt(quiet, floats("0.6", "0.7")));
    const first = await loadedAt(drawing, floats("0.1", "0.2"));
    expect(await loadedAt(drawing, floats("0.1", "0.7"))).toBe(first);
    expect(await loadedAt(drawing, floats("0.6", "0.2"))).not.toBe(first);
  });
});

describe.skipIf(spawnSync(python, ["-c", "import numpy, faker, sqlalchemy"]).status !== 0)("real packages", () => {
  let packages: Awaited<ReturnType<typeof specOf>>;
  beforeAll(async () => {
    const imports =
      "import faker, sqlalchemy, numpy as np\nnpr, rng, fake = np.random, np.random.default_rng(), faker.Faker()";
    const shown = "def shown(array): return f'{array.dtype} {array.tolist()}'";
    packages = await specOf({ "tools.py": `${imports}\n${shown}\n${EVALUATOR}` }, python);
  });
  const ofBoth = (name: string) => [
    [`${name}.random()`, { float: ["0.25"] }, "0.25"],
    [`shown(${name}.uniform([0, 10], 20))`, { float: ["0.5", "0.5"] }, "float64 [10.0, 15.0]"],
    [`round(${name}.normal(10, scale=2), 2)`, { float: ["0.975"] }, "13.92"],
    [`shown(${name}.standard_normal((1, 1)))`, { float: ["0.5"] }, "float64 [[0.0]]"],
    [`repr(${name}.choice(['a', 'b']).item())`, { "below:2": ["1"] }, "'b'", { options: ["a", "b"] }],
    [`type(${name}.choice(5, p=[0.2] * 5)).__name__`, { float: ["0.1"] }, "int"],
    [`${name}.choice([4, 5], 2, p=[0.25, 0.75])`, { float: ["0.3", "0.2"] }, "[5 4]", { shares: [0.25, 1] }],
    [`${name}.choice(4, (1, 2), replace=False)`, { "below:4": ["3", "0"] }, "[[3 0]]"],
    [`${name}.choice(3, replace=False, p=[0, 0.5, 0.5])`, { "below:3": ["2"] }, "2"],
    [`shuffled([7, 8, 9], ${name}.shuffle)`, { "below:3": ["2", "0", "1"] }, "[9, 7, 8]"],
    [`shown(shuffled(np.eye(2, dtype='i1'), ${name}.shuffle))`, { "below:2": ["1", "0"] }, "int8 [[0, 1], [1, 0]]"],
    [
      `${name}.permutation(3), ${name}.permutation([5, 6])`,
      { "below:3": ["1", "2", "0"], "below:2": ["1", "0"] },
      "(array([1, 2, 0]), array([6, 5]))",
    ],
    [`${name}.bytes(2).hex()`, { "bytes:2": ["beef"] }, "beef"],
  ];
  testPrimitives(
    () => packages,
    [
      ...ofBoth("npr"),
      ...ofBoth("rng"),
      [
        "repr(npr.randint(1000, 10000))",
        { "below:9000": ["234"] },
        "1234",
        { source: "rng", api: "numpy.random.randint" },
      ],
      ["shown(npr.randint(3, size=(2, 1), dtype='u1'))", { "below:3": ["2", "0"] }, "uint8 [[2], [0]]"],
      ["npr.random_integers(6)", { "below:6": ["5"] }, "6"],
      [
        "npr.rand(2), npr.random_sample(), npr.randn()",
        { float: ["0.5", "0.25", "0.75", "0.5"] },
        "(array([0.5 , 0.25]), 0.75, 0.0)",
      ],
      ["shown(rng.integers(1, 6, endpoint=True))", { "below:6": ["5"] }, "int64 6", { source: "entropy" }],
      ["np.random.default_rng().random(1, dtype='f4')[0] < 1", { float: ["0.9999999999"] }, "True"],
      ["np.random.default_rng(1).integers(100)", {}, "47"],
      ["npr.seed(1) or npr.randint(100)", {}, "37"],
      ["fake.random_int(1, 500)", { "below:500": ["41"] }, "42"],
      ["fake.seed_instance(1) or fake.random_int(1, 100)", {}, "18"],
    ],
  );

  it("never picks an item that has no chance", async () => {
    const { outputs } = await play(
      packages,
      ["npr.choice(3, 2, False, [0, 0.5, 0.5])"],
      tapeOf({ 1: { "below:3": ["0", "0"] } }),
    );
    expect(outputs).toEqual(["[1 2]"]);
  });

  it("shows Faker's names, serves SQLAlchemy's connections, and tapes no package's import", async () => {
    const now = "sqlalchemy.create_engine('sqlite://').connect().scalar(sqlalchemy.func.now())";
    const { outputs, steps, start } = await play(
      packages,
      ["fake.first_name()", now],
      tapeOf({ 2: { time: Array(9).fill(TIME) } }),
    );
    expect(steps[0].draws.flatMap(({ options }) => options)).toContain(outputs[0]);
    expect([outputs[1], start.importDraws]).toEqual(["2026-03-04 05:06:07", []]);
  });
});
