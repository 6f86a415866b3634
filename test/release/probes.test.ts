import { expect, it } from "vitest";
import { probeJson, row, traces } from "../probe/probe.js";

it.each([
  [
    "rng-alignment",
    ["2/2 equal different equal equal different", "2/2 equal equal equal equal equal"],
    "reset_codes=counter",
  ],
  [
    "credential-equality",
    ["2/2 different equal different different different", ...Array(2).fill("2/2 equal equal equal equal equal")],
    "tokens=unique",
  ],
])("%s has one matrix on all of traces/, and finds nothing in its negative control", async (probe, matrix, variant) => {
  const { cases } = await probeJson([probe, traces]);
  expect(cases.map(({ arms }) => arms.map(row))).toEqual(cases.map(() => matrix));
  const control = await probeJson([probe, traces, "--set", variant]);
  expect(new Set(control.cases.flatMap(({ arms }) => arms.map(({ diverges }) => diverges)))).toEqual(new Set([false]));
});

it("hidden-state finds both reset codes on all of traces/", async () => {
  const { found, pairs } = await probeJson<"search">(["hidden-state", traces]);
  expect(pairs.continued).toBe(pairs.admitted);
  const inRows = found.filter(({ rowsOnly }) => rowsOnly).map(({ tool }) => tool);
  expect(inRows).toEqual(["music.send_password_reset_code", "payments.send_password_reset_code"]);
});
