import type { Action } from "../../../src/core/trace/trace.js";
import { APP_NAMES } from "../../../src/plugins/world/store.js";
import { ACROSS_APPS } from "./across-apps.js";
import { fill, type Parameters } from "./cells.js";
import { MUSIC } from "./music.js";
import { PAYMENTS } from "./payments.js";
import { PHONE_AND_MAIL } from "./phone-and-mail.js";

export interface Script {
  id: string;
  family: string;
  task: Parameters;
  actions: Action[];
  apps: string[];
  /** The settings that its trace declares. */
  declared: Parameters;
  /** The settings that the recording harness uses instead. */
  harness?: Parameters;
}

function actionOf(code: string): Action {
  const [tool, ...others] = [...code.matchAll(/apis\.(\w+\.\w+)\(/g)].map((match) => match[1]);
  return tool && others.length === 0 ? { kind: "cell", code, tool } : { kind: "cell", code };
}

/** What the scripted agents do, run by run. */
export function scripts(): Script[] {
  return Object.entries({ ...PHONE_AND_MAIL, ...MUSIC, ...PAYMENTS, ...ACROSS_APPS }).flatMap(([family, each]) =>
    each.runs.map(({ parameters, cells, declared, harness }, index) => ({
      id: `${family}-${index + 1}`,
      family,
      task: { kind: family, instruction: fill(each.instruction, parameters), ...parameters },
      actions: cells.map(actionOf),
      apps: APP_NAMES.filter((app) => app !== "supervisor" && cells.some((cell) => cell.includes(`apis.${app}.`))),
      declared: { seed: 123, ...declared },
      harness,
    })),
  );
}
