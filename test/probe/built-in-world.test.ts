import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import type { ArmResult } from "../../src/analyses/probe/result.js";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { filesOf } from "../helpers/manual.js";
import { only, probeFile, probeJson, row, traces } from "./probe.js";

const CASES = ["copy-playlist-1", "pay-1", "recover-music-1", "timed-playlist-3"];
let audited: string;
beforeAll(async () => {
  audited = (await auditJson([traces, ...only(...CASES)])).out;
});

const effects = ({ pairs }: ArmResult) =>
  pairs[0]?.sides?.map(({ statuses, changes }) => [statuses, changes.map((each) => [each.table, each.inserted])]);

describe("rng-alignment", () => {
  it("gives equal responses and different rows, until the RNG is aligned", async () => {
    const result = await probeJson(["rng-alignment", audited]);
    expect(result.cases.map(({ id }) => id)).toEqual(["copy-playlist-1", "pay-1"]);
    for (const { arms } of result.cases) {
      expect(arms.map(row)).toEqual(["2/2 equal different equal equal different", "2/2 equal equal equal equal equal"]);
      expect(arms[0]?.pairs[1]?.rowDiff?.[1]?.lines[0]).toMatch(/^~ {"id":1} reset_code: "\d{6}" -> "\d{6}"$/);
    }
    expect(result.leftOut).toEqual([
      { id: "recover-music-1", reason: "not admitted by primary under N (delta differs)" },
      { id: "timed-playlist-3", reason: expect.stringContaining("output is unknown: the cell passed its budget") },
    ]);
    const stored = StoredAudit.open(audited);
    expect([...stored.findings("probe", "rng-alignment")]).toEqual([result]);
    expect(stored.attemptCount()).toBe(CASES.length * 4);
    stored.close();
    expect(readFileSync(join(audited, "AUDIT.md"), "utf8")).toMatch(/RNG preserved\W+2\/2\W+equal\W+different/);
  });

  it("finds nothing where codes come from a counter", async () => {
    const options = [...only("pay-1"), "--set", "reset_codes=counter", "--repeat", "1"];
    const arms = (await probeJson(["rng-alignment", traces, ...options])).cases[0]?.arms;
    expect(arms?.map(row)).toEqual(["1/1 equal different equal equal equal", "1/1 equal equal equal equal equal"]);
    expect(arms?.map(({ diverges }) => diverges)).toEqual([false, false]);
  });
});

describe("credential-equality", () => {
  const accepted = [[200, 200, 200], [["music.playlists", 1]]];
  const refused = [[200, 401, 401], []];

  it("parts N from C with natural credentials alone", async () => {
    const { cases, leftOut } = await probeJson(["credential-equality", audited]);
    expect(cases[0]?.arms.map(effects)).toEqual([
      [accepted, refused],
      [refused, refused],
      [accepted, accepted],
    ]);
    expect(cases[0]?.arms.map(row)).toEqual([
      "2/2 different equal different different different",
      "2/2 equal equal equal equal equal",
      "2/2 equal equal equal equal equal",
    ]);
    expect(leftOut).toContainEqual({ id: "pay-1", reason: "the run logged in to music fewer than two times" });
  });

  it("finds nothing where tokens are unique, and says so in a matrix", async () => {
    const options = [...only("copy-playlist-3"), "--set", "tokens=unique", "--repeat", "1"];
    const { code, stdout } = await samerun(["probe", "credential-equality", traces, ...options]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/natural\W+1\/1(\W+equal){5}/);
    expect(stdout).toContain("natural, C: 200/200/200; music.playlists +1");
    expect(stdout).toContain("natural: the sides behave differently in 0 of 1 run.");
  });
});

it("oracle-export: the naive export differs where the oracle rebinds a changed store, and the retained one never", async () => {
  const { cases } = await probeJson<"export">(["oracle-export", audited]);
  const intact = { before: "match", retained: "match", rows: "equal", trackers: "equal" };
  const twice = (attempt: object) => [1, 2].map((repetition) => ({ repetition, ...intact, ...attempt }));
  expect(Object.fromEntries(cases.map(({ id, attempts }) => [id, attempts]))).toEqual({
    "copy-playlist-1": twice({ naive: "match", affected: [] }),
    "pay-1": twice({ naive: "difference", affected: ["payments"] }),
    "recover-music-1": twice({ naive: "match", affected: [] }),
  });
});

describe("hidden-state", () => {
  it("finds the reset code unaided, in rows alone, and writes a probe that repeats it", async () => {
    const result = await probeJson<"search">(["hidden-state", audited, ...only("copy-playlist-1")]);
    const reset = result.found.find(({ tool }) => tool === "music.send_password_reset_code");
    expect(reset).toMatchObject({
      rowsOnly: true,
      continuation: [expect.stringContaining("send_password_reset_code")],
    });
    expect(result.found.filter(({ rowsOnly }) => !rowsOnly).map(({ tool }) => tool)).toContain("mail.login");
    expect(result.notFound).toContainEqual({ tool: "supervisor.show_task", tried: 1 });
    const { cases } = await probeJson([reset?.file ?? "", audited]);
    expect(cases.flatMap(({ arms }) => arms.map(row))).toEqual(["2/2 equal different equal equal different"]);
  });

  it("keeps to its budget, and never calls the sides equal", async () => {
    const { stdout } = await samerun([
      "probe",
      "hidden-state",
      audited,
      "--control",
      "N",
      "--budget",
      "9",
      "--seed",
      "4",
    ]);
    expect(stdout).toContain("Spent 9 of a budget of 9 actions, with seed 4, on 2 of 2 admitted pairs.");
    expect(stdout).toContain("not found within the budget");
    expect(stdout).not.toContain("equal");
  });
});

describe("a user's probe", () => {
  const pay = only("pay-1");

  it("branches midway and binds a value", async () => {
    const file = probeFile({
      at: 1,
      arms: [{ name: "bound", do: [{ bind: "profile", value: { email: "x" } }] }],
      continuation: [{ cell: "print(profile, typeof payments)" }],
    });
    const [arm] = (await probeJson([file, audited, ...pay])).cases[0]?.arms ?? [];
    expect(arm?.pairs[0]?.sides?.[1].outputs).toEqual(['{"email":"x"} undefined']);
    expect(arm?.aspects.rng).toBe("equal");
  });

  it("runs as the guide shows it", async () => {
    const file = probeFile(JSON.parse(filesOf("docs/guides/probes.md")["second-login.json"]));
    const { cases } = await probeJson([file, audited, ...pay]);
    expect(cases[0]?.arms.map(({ diverges }) => diverges)).toEqual([true, false]);
  });

  it("shows no part of a token unless asked, in output or in rows", async () => {
    const cell = `const { access_token } = apis.mail.login({ email: profile.email, password: passwords.mail });
      print(access_token); apis.supervisor.complete_task({ answer: access_token });`;
    const args = ["probe", probeFile({ continuation: [{ cell }] }), audited, ...pay];
    const { stdout } = await samerun(args);
    expect(stdout).toContain("supervisor.completions");
    for (const text of [stdout, readFileSync(join(audited, "AUDIT.md"), "utf8")])
      expect(text).not.toMatch(/(printed|answer)\W+\w{30}/);
    expect((await samerun([...args, "--show-secrets"])).stdout).toMatch(/printed: …\w{30}/);
  });

  it("never fills in a missing pair", async () => {
    const file = probeFile({ continuation: [{ cell: "while (Math.random() > 0.9) for (;;);" }] });
    const [arm] = (await probeJson([file, audited, ...pay], 3)).cases[0]?.arms ?? [];
    expect(arm && row(arm)).toBe("0/2 unknown unknown unknown unknown unknown");
    expect(arm?.pairs[0]?.missing).toContain("censored (resource)");
    expect(arm).not.toHaveProperty("diverges");
  });

  it("calls nothing equal beside an action that failed on both sides, unless it may", async () => {
    const rowWith = async (mayFail: boolean) => {
      const file = probeFile({ continuation: [{ cell: "print(Math.random())" }, { cell: "typo()", mayFail }] });
      return (await probeJson([file, audited, ...pay])).cases[0]?.arms.map(row);
    };
    expect(await rowWith(false)).toEqual(["2/2 unknown different unknown different unknown"]);
    expect(await rowWith(true)).toEqual(["2/2 equal different equal different equal"]);
  });

  const continuation = [{ cell: "print(1)" }];
  const arm = (intervention: object) => ({ continuation, arms: [{ name: "a", do: [intervention] }] });
  it.each([
    [arm({ bind: "curent", to: "profile" }), 'the run has no variable "curent"'],
    [arm({ bind: "profile", to: "shard" }), 'the run has no variable "shard"'],
    [arm({ invoke: "restore" }), 'the built-in world offers no "restore"'],
    [
      { continuation: [{ cell: "print(tokn)" }] },
      "action 1 fails on both sides: ReferenceError: 'tokn' is not defined",
    ],
    [{ continuation: [{ tool: "touch" }] }, "action 1 fails on both sides: ApiError: 404 There is no API touch."],
    [{ continuation, at: 40 }, "it has fewer than 40 steps"],
    [{ continuation, sides: [{}, { control: "H" }] }, "was not audited under the control H"],
    [
      { continuation, sides: [{}, { name: "spoilt", do: [{ tool: "supervisor.complete_task" }] }] },
      "restored as spoilt, it no longer meets primary (delta differs)",
    ],
    [{ continuation, qualify: { contract: "observable" } }, "the sides' rows already differ", "recover-music-1"],
  ])("%j says why it has no case", async (fields, message, id = "pay-1") => {
    const { code, stdout, stderr } = await samerun(["probe", probeFile(fields), audited, ...only(id)]);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toContain(message);
  });
});

it("refuses a probe for another environment before it replays anything", async () => {
  const { code, stderr } = await samerun(["probe", "restore-calibration", traces]);
  expect(code).toBe(2);
  expect(stderr).toBe(
    "samerun: restore-calibration does not fit: the probe has a continuation for bfcl, but none for world.\n",
  );
});
