/** Runs of a small environment with one planted cause, two causes or a decoy, and what `explain` must say of each. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import seedrandom from "seedrandom";
import { beforeAll, describe, expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { causesOf, type ExplainJson, explainJson, graded } from "./support.js";

type Call = Parameters<typeof chat>[1][number];
/** The `index`th number that `draw` gives after seeding. */
type Draw = (seed: number, index?: number) => number;

interface Row {
  name: string;
  calls: (draw: Draw) => Call[];
  /** Each is `cause grade`, then perhaps `@step` and the name of a marked line. */
  causes: string[];
  downstream?: number[];
  only?: "python";
  more?: object;
}

const TIME = "2024-05-15T10:03:07.250Z";
const ID = "0b9e6a54-1f0c-4c58-9d55-3a1c2e7f8b10";
const json = JSON.stringify;
const row = (name: string, calls: Call[] | Row["calls"], causes: string[], more: Partial<Row> = {}): Row => {
  return { name, calls: typeof calls === "function" ? calls : () => calls, causes, ...more };
};
const inOneTurn = {
  messages: [
    {
      role: "assistant",
      tool_calls: ["withdraw", "deposit"].map((name) => ({
        id: name,
        type: "function",
        function: { name, arguments: "{}" },
      })),
    },
    { role: "tool", tool_call_id: "withdraw", content: "paid out" },
    { role: "tool", tool_call_id: "deposit", content: "deposited" },
  ],
};

/** Every call also logs the time and a UUID, and leaks into a list of calls: decoys for all rows. */
const ROWS: Row[] = [
  row(
    "first-serial",
    [
      ["serial", "T-1001"],
      ["set_currency", "ok", { currency: "CHF" }],
    ],
    [],
  ),
  row("leaked-counter", [["serial", "T-1002"]], ["leaked-state restores @1 serial"]),
  row("leaked-setting", [["currency", "CHF"]], ["leaked-state restores @1 currency"]),
  row("leak-from-a-lost-case", [["invite", json({ guests: ["ann"] })]], ["leaked-state sensitive @1 invite"]),

  row("time", [["stamp", TIME]], ["clock restores @1 now"]),
  row("due-date-in-words", [["due", "Due on Fri, 14 Jun 2024 10:03:07 GMT"]], ["clock restores @1 now"]),
  row("epoch", [["epoch", json({ expires: 1715770987 })]], ["clock restores @1 now"]),
  row("duration", [["elapsed", "took 8412 ms"]], ["clock restores @1 elapsed"]),
  row("expired", [["offer", "open"]], ["clock restores @1 now"], { more: { task: { since: TIME } } }),
  row("hash-of-time", [["digest", "5f1d0c9a77e2"]], ["clock sensitive @1 now"]),
  row("time-at-import", [["uptime", "up since 1715767387"]], ["clock restores @1 started"]),
  row(
    "unprinted-time",
    [
      ["price", json({ price: 12 })],
      ["mail", "sent"],
    ],
    ["clock sensitive @2 now"],
  ),
  row(
    "times-printed-later",
    [
      ["note", "noted"],
      ["note", "noted"],
      ["read_notes", json([TIME, "2024-05-15T10:04:00.001Z"])],
      ["read_notes", json([TIME, "2024-05-15T10:04:00.001Z"])],
    ],
    ["clock restores @1 now", "clock restores @2 now"],
    { downstream: [4] },
  ),
  row("zone", [["local", "2023-11-15 07:13"]], ["timezone restores @1"]),
  row("daylight-saving", [["expiry", "2020-11-03T09:00:00.000Z"]], ["timezone restores @1"]),

  row(
    "reseeded",
    (draw) => [
      ["code", `code ${draw(123)}`],
      ["code", `code ${draw(123)}`],
    ],
    ["rng restores @2 draw"],
  ),
  row(
    "silent-draws",
    (draw) => [
      ["shuffle", "ok"],
      ["shuffle", "ok"],
      ["code", `code ${draw(123)}`],
    ],
    ["rng restores @2 shuffle"],
  ),
  row(
    "other-seed",
    (draw) => [
      ["code", `code ${draw(42)}`],
      ["code", `code ${draw(42, 1)}`],
    ],
    ["rng restores @1 draw"],
    { downstream: [2] },
  ),
  row(
    "further-on",
    (draw) => [
      ["code", `code ${draw(123)}`],
      ["code", `code ${draw(123, 3)}`],
    ],
    ["rng restores @2 draw"],
  ),
  row("unseeded", [["code", "code 314159"]], ["rng restores @1 draw"]),

  row(
    "uuid-used-later",
    [
      ["order", json({ id: ID })],
      ["lookup", json({ id: ID, item: "tea" }), { id: ID }],
    ],
    ["entropy restores @1 order"],
    { downstream: [2] },
  ),
  row(
    "set-order",
    [
      ["tags", json(["blue", "green", "red"])],
      ["tags", json(["blue", "green", "red"])],
    ],
    ["hash-order restores @1"],
    { only: "python", downstream: [2] },
  ),
  row("set-of-two", [["pair", "tea or cake"]], ["hash-order restores @1"], { only: "python" }),
  row("set-of-two-reversed", [["pair", "cake or tea"]], ["hash-order restores @1"], { only: "python" }),
  row(
    "large-set",
    [["team", json(Array.from({ length: 16 }, (_, at) => `member${(7 * at) % 16}`))]],
    ["hash-order sensitive @1"],
    { only: "python" },
  ),
  row("parallel-calls", [], ["call-order restores @1"], { more: inOneTurn }),
  row("number", [["total", '{"total":25.0}']], ["number-spelling resembles @1"]),
  row("error", [["fail", "TypeError: the cart of this customer is bare"]], ["exception-text resembles @1"]),

  row(
    "time-and-uuid",
    [["receipt", json({ id: ID, at: TIME })]],
    ["clock restores @1 now", "entropy restores @1 order"],
  ),
  row("time-and-zone", [["local_now", "2024-07-15T12:03:07+0200"]], ["timezone restores @1", "clock restores @1 now"]),
  row(
    "time-and-set",
    [["stamped_tags", json({ tags: ["blue", "green", "red"], at: TIME })]],
    ["clock restores @1 now", "hash-order restores @1"],
    { only: "python" },
  ),
  row(
    "time-then-seed",
    (draw) => [
      ["stamp", TIME],
      ["code", `code ${draw(42)}`],
    ],
    ["clock restores @1 now", "rng restores @2 draw"],
  ),
  row("time-and-edit", [["stamped_price", json({ at: TIME, price: 10 })]], ["clock restores @1 now", "unexplained @1"]),

  row("decoy-edited-constant", [["price", json({ price: 10 })]], ["unexplained @1"]),
  row("decoy-edited-list", [["list_menu", json(["tea", "cake"])]], ["unexplained @1"]),
  row("decoy-draw", (draw) => [["coded_price", json({ code: draw(123), price: 10 })]], ["unexplained @1"]),
  row("decoy-edited-formula", (draw) => [["offset_code", json({ code: draw(123), next: draw(123) + 1 })]], [
    "unexplained @1",
  ]),
  row("decoy-sorted-set", [["sorted_price", json({ tags: ["blue", "green", "red"], price: 10 })]], ["unexplained @1"], {
    only: "python",
  }),
  row("decoy-declared-clock", [["stamped_price", json({ at: TIME, price: 10 })]], ["unexplained @1"], {
    more: { settings: { clock: TIME } },
  }),
  row("decoy-uuid-in-another-answer", [["receipt", "Sorry, we are closed"]], ["unexplained @1"]),
  row(
    "decoy-edited-oracle",
    (draw) => [
      ["code", `code ${draw(123)}`],
      ["redeem", "accepted", { code: draw(123) }],
    ],
    ["unexplained"],
    { more: { verdict: { success: false } } },
  ),
  row("decoy-noise", [["thread", "thread 4711"]], ["unexplained @1"]),
];

const LANGUAGES = {
  python: {
    file: "desk.py",
    draw: (seed: number, index = 0) => {
      const program = `import random; r = random.Random(${seed}); print([int(r.random() * 1e6) for _ in range(9)][${index}])`;
      return Number(execFileSync("python3", ["-c", program], { encoding: "utf8" }));
    },
  },
  javascript: {
    file: "desk.mjs",
    draw: (seed: number, index = 0) =>
      Math.floor((Array.from({ length: 9 }, seedrandom(String(seed)))[index] ?? 0) * 1e6),
  },
};

/** Without `names`, every row that the language has. */
export function describePlantedCauses(language: keyof typeof LANGUAGES, names?: string[]): void {
  const { file, draw } = LANGUAGES[language];
  const isPython = language === "python";
  describe.skipIf(isPython && !hasPython)(`causes planted in ${file}${isPython ? " (needs Python)" : ""}`, () => {
    const rows = ROWS.filter(({ name, only = language }) => only === language && (names?.includes(name) ?? true));
    const source = readFileSync(join(import.meta.dirname, "planted", file), "utf8");
    const markOf = (where = "") => / at (\w+)/.exec(source.split("\n")[Number(where.split(":")[1]) - 1] ?? "")?.[1];
    let explained: ExplainJson;

    beforeAll(async () => {
      const runs = jsonLines(rows.map(({ name, calls, more }) => chat(name, calls(draw), more)));
      const cwd = tempFolder({ [file]: source, "runs.jsonl": runs });
      const env = { TZ: "UTC" };
      const { out } = await auditJson(["runs.jsonl", "--env", file, "--control", "N", ...sandboxFlags], { cwd, env });
      explained = await explainJson([out], env);
    }, 900_000);

    it.each(rows)("$name: $causes", ({ name, causes, downstream }) => {
      const found = causesOf(explained, name);
      const described = found.map((each) =>
        [graded(each), each.step ? `@${each.step}` : [], markOf(each.where) ?? each.where ?? []].flat().join(" "),
      );
      expect(described).toEqual(causes);
      if (downstream) expect(found[0]?.downstream.map(({ step }) => step)).toEqual(downstream);
    });
  });
}
