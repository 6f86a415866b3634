/** Every archive format and shipped environment. A new one is a line here. */
import { agentDojoFormat } from "../benchmarks/agentdojo/format.js";
import { agentDojoProvider } from "../benchmarks/agentdojo/provider.js";
import { appWorldProvider } from "../benchmarks/appworld/provider.js";
import { appWorldFormat } from "../benchmarks/appworld/reader.js";
import { bfclFormat } from "../benchmarks/bfcl/format.js";
import { bfclProvider } from "../benchmarks/bfcl/provider.js";
import { tauBenchProvider } from "../benchmarks/tau-bench/provider.js";
import { tauBenchFormat } from "../benchmarks/tau-bench/reader.js";
import { mcpProvider } from "../environment/mcp/provider.js";
import type { EnvironmentProvider } from "../environment/spec.js";
import type { Format } from "../formats/format.js";
import { generalFormats } from "../formats/general.js";
import { samerunFormat } from "../formats/samerun/reader.js";
import { bindingProvider } from "../testbeds/binding/provider.js";
import { carryoverProvider } from "../testbeds/carryover/provider.js";
import { worldProvider } from "../world/provider.js";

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
