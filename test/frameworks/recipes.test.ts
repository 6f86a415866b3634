import { beforeAll, describe, it } from "vitest";
import { hasPython } from "../helpers/machine.js";
import { pythonForScript } from "../helpers/python.js";
import { exampleWith, FRAMEWORKS, followRecipe, PINS } from "./recipes.js";

describe.skipIf(!hasPython)("the pinned frameworks (needs Python)", () => {
  let python: string;
  beforeAll(async () => {
    python = await pythonForScript(PINS, { withDependencies: true });
  });

  it.each(Object.keys(FRAMEWORKS))("%s replays each form of its logs, and the gate catches breaks", (heading) =>
    followRecipe(heading, exampleWith(python), { quick: true }),
  );
});
