/** What the paper found, as tests on an audit of `PAPER_RUNS` under N and C. */
import { expect, it } from "vitest";
import type { ContinuationResult, ExportResult } from "../../../src/analyses/probe/result.js";
import { samerun } from "../../helpers/cli.js";
import { stored } from "./experiments.js";

export function itGivesThePapersPatterns(out: () => string): void {
  it("rejects a run that prints two tokens under N, and admits it under C", async () => {
    const { caseOf, failing } = stored(out());
    expect(caseOf("tokens_1").controls.N).toMatchObject({ faithfulSteps: 1 });
    const differing = ["output", "output-exceptions", "output-json", "requests"];
    expect(failing("tokens_1", "N")).toEqual(Object.fromEntries(differing.map((name) => [name, "difference"])));
    expect(failing("tokens_1", "C")).toEqual({});
    const admit = (control: string) =>
      samerun(["admit", out(), "--contract", "primary", "--control", control, "--case", "tokens_1"]);
    expect([(await admit("N")).code, (await admit("C")).code]).toEqual([1, 0]);
  });

  it("finds a run that requests a reset code different under N in delta and state alone", () => {
    const { failing } = stored(out());
    expect(failing("reset_1", "N")).toEqual({ delta: "difference", state: "difference" });
    expect(failing("reset_1", "C")).toEqual({});
  });

  it("admits a run that hides its second token, which only its requests give away", () => {
    expect(stored(out()).failing("rebound_1", "N")).toEqual({ requests: "difference" });
  });

  it("keeps an oracle that rebinds the models from changing anything", () => {
    const evidence = stored(out())
      .caseOf("rebound_1")
      .attempts.map((attempt) => attempt.evidence);
    expect(evidence.map(({ oracleChanged, verdict }) => [oracleChanged, verdict?.success])).toEqual(
      Array(4).fill([[], true]),
    );
  });
}

/** A probe makes as many `pairs` as the audit in `out` made repetitions. */
export function itGivesThePapersProbeResults(out: () => string, pairs: number): void {
  async function probe<Result>(name: string, ...cases: string[]): Promise<Result> {
    const { code, stdout, stderr } = await samerun([
      ...["probe", name, out(), "--json"],
      ...cases.flatMap((id) => ["--case", id]),
    ]);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  it("rng-alignment: the same call leaves other rows, until the generators are aligned", async () => {
    const { cases } = await probe<ContinuationResult>("rng-alignment", "rebound_1");
    const same = { arguments: "equal", statuses: "equal", output: "equal" };
    expect(cases[0]?.arms).toMatchObject([
      { observed: pairs, aspects: { ...same, rng: "different", rows: "different" } },
      { observed: pairs, aspects: { ...same, rng: "equal", rows: "equal" } },
    ]);
  });

  it("credential-equality: a logout revokes the shared token under C only, unless the binding is forced", async () => {
    const { cases } = await probe<ContinuationResult>("credential-equality", "rebound_1");
    const arms = cases[0]?.arms.map(({ name, observed, aspects, pairs: [first] }) => ({
      name,
      observed,
      arguments: aspects.arguments,
      sides: first?.sides?.map(({ statuses, changes }) => {
        const playlists = changes.find(({ table }) => table === "spotify.playlists");
        return `${statuses?.join("/")} +${playlists?.inserted ?? 0}`;
      }),
    }));
    expect(arms).toEqual([
      { name: "natural", observed: pairs, arguments: "different", sides: ["200/200/200 +1", "200/401/401 +0"] },
      { name: "forced shared", observed: pairs, arguments: "equal", sides: ["200/401/401 +0", "200/401/401 +0"] },
      { name: "forced distinct", observed: pairs, arguments: "equal", sides: ["200/200/200 +1", "200/200/200 +1"] },
    ]);
  });

  it("oracle-export: only the naive export differs, and only after an oracle that rebinds", async () => {
    const { cases } = await probe<ExportResult>("oracle-export", "rebound_1", "tokens_1");
    const sound = { before: "match", retained: "match", rows: "equal", trackers: "equal" };
    expect(cases).toMatchObject([
      {
        id: "appworld/main/rebound_1",
        attempts: Array(pairs).fill({ ...sound, naive: "difference", affected: ["spotify"] }),
      },
      { id: "appworld/main/tokens_1", attempts: Array(pairs).fill({ ...sound, naive: "match", affected: [] }) },
    ]);
  });
}
