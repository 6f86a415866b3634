import type { Plugin } from "../plugin.js";
import { agentDojo } from "./agentdojo/index.js";
import { appWorld } from "./appworld/index.js";
import { bfcl } from "./bfcl/index.js";
import { frameworks } from "./frameworks/index.js";
import { logs } from "./logs/index.js";
import { shell } from "./shell/index.js";
import { tauBench } from "./tau-bench/index.js";
import { tau2Bench } from "./tau2-bench/index.js";
import { testbeds } from "./testbeds/index.js";
import { world } from "./world/index.js";

/** The first format that knows a file reads it, so the benchmarks come before the general logs. */
export const SHIPPED_PLUGINS: Plugin[] = [
  world,
  appWorld,
  bfcl,
  agentDojo,
  tauBench,
  tau2Bench,
  testbeds,
  frameworks,
  shell,
  logs,
];
