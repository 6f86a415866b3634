/** Every archive format and shipped environment. A new one is a line here. */

import type { Format } from "../core/archive/format.js";
import type { EnvironmentProvider } from "../core/environment/spec.js";
import { samerunFormat } from "../core/trace-format/reader.js";
import { agentDojoFormat } from "../plugins/agentdojo/format.js";
import { agentDojoProvider } from "../plugins/agentdojo/provider.js";
import { appWorldProvider } from "../plugins/appworld/provider.js";
import { appWorldFormat } from "../plugins/appworld/reader.js";
import { bfclFormat } from "../plugins/bfcl/format.js";
import { bfclProvider } from "../plugins/bfcl/provider.js";
import { generalFormats } from "../plugins/logs/index.js";
import { tauBenchProvider } from "../plugins/tau-bench/provider.js";
import { tauBenchFormat } from "../plugins/tau-bench/reader.js";
import { worldProvider } from "../plugins/world/provider.js";
import { mcpProvider } from "../replay/mcp/provider.js";
import { bindingProvider } from "../studies/binding/world/provider.js";
import { carryoverProvider } from "../studies/carryover/world/provider.js";

/** The first that knows a file reads it, so the particular come before the general. */
export const FORMATS: Format[] = [
  samerunFormat,
  appWorldFormat,
  bfclFormat,
  agentDojoFormat,
  tauBenchFormat,
  ...generalFormats,
];

export const PROVIDERS: EnvironmentProvider[] = [
  worldProvider,
  bfclProvider,
  agentDojoProvider,
  appWorldProvider,
  tauBenchProvider,
  bindingProvider,
  carryoverProvider,
  mcpProvider,
];
