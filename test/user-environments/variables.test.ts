import { afterEach, expect, test, vi } from "vitest";
import { attemptsOf, javascript, python } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["Python", python("import os", "return os.environ['SHOP_URL']")],
  ["JavaScript", javascript("", 'if (!process.env.SHOP_URL) throw new Error("set SHOP_URL first");')],
])("in %s, an error from a variable that we hid is no observation", async (_, files) => {
  const attempt = await attemptsOf(files);
  expect((await attempt()).ending).toBe("complete");
  vi.stubEnv("SHOP_URL", "secret");
  expect(await attempt()).toMatchObject({
    ending: "infrastructure",
    reason: expect.stringContaining("--pass-env SHOP_URL"),
  });
});
