/**
 * Has V8 wait longer before it optimizes a function. Its compiler needs a core, which the attempts need too, and most
 * of what it would compile in a command of some seconds never repays that.
 */
export function optimizeLater(): void {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--wasm-tiering-budget=500000000");
  // Later releases have no such flag, and a cheaper compiler for what is only warm.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
}
