import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CONTROLS, conditionsFor, loadControl } from "../../src/core/control.js";
import { tempFolder } from "../helpers/files.js";

const at = (time: string) => Date.parse(time) * 1000;
const file = (content: object) => join(tempFolder({ "mine.json": JSON.stringify(content) }), "mine.json");

describe("controls", () => {
  const plain = { seed: 123, reseedEachStep: false, clock: null, timezone: null, hashSeed: 2, entropySeed: null };

  it("mean what their names say", () => {
    expect(conditionsFor(CONTROLS.N, {}, 2)).toEqual(plain);
    expect(conditionsFor(CONTROLS.C, { seed: 7 }, 2)).toEqual({ ...plain, seed: 7, reseedEachStep: true });
    expect(conditionsFor(CONTROLS.U, { seed: 7 }, 2)).toEqual({ ...plain, seed: null });
    expect(conditionsFor(CONTROLS.H, {}, 2)).toEqual({
      ...plain,
      clock: at("2025-01-01T00:00:00Z"),
      timezone: "UTC",
      hashSeed: 1,
      entropySeed: 123,
    });
  });

  it.each([
    [{ clock: "2024-05-15T10:00:00.000123+02:00" }, at("2024-05-15T08:00:00Z") + 123, null],
    [{ clock: "2024-05-15 10:00" }, at("2024-05-15T10:00:00Z"), "UTC"],
    [{ clock: "2024-05-15T10:00:00", timezone: "Asia/Kolkata" }, at("2024-05-15T04:30:00Z"), "Asia/Kolkata"],
    [{ clock: 1.5 }, 1_500_000, null],
  ])("read the declared time %j", (settings, clock, timezone) => {
    expect(conditionsFor(CONTROLS.N, settings, 1)).toMatchObject({ clock, timezone });
  });

  it.each([{ seed: "x" }, { seed: 1.5 }, { clock: "yesterday" }, { clock: "2025-02-30" }, { timezone: "Mars/Base" }])(
    "refuse the setting %j by name",
    (settings) => {
      expect(() => conditionsFor(CONTROLS.N, settings, 1)).toThrow(`setting "${Object.keys(settings)[0]}"`);
    },
  );

  it("come from a user's file", async () => {
    const control = await loadControl(
      file({ version: 1, name: "tokyo", extends: "C", timezone: "Asia/Tokyo", seed: 9 }),
    );
    expect(conditionsFor(control, { seed: 1 }, 2)).toEqual({
      ...plain,
      seed: 9,
      reseedEachStep: true,
      timezone: "Asia/Tokyo",
    });
    await expect(loadControl(file({ name: "x", hashSeed: -1 }))).rejects.toThrow(/mine.json: field "hashSeed"/);
    await expect(loadControl(file({ name: "N" }))).rejects.toThrow(/taken/);
    await expect(loadControl("Z")).rejects.toThrow(/Use N, C, H, U/);
  });
});
