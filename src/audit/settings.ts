import { resolve } from "node:path";
import picomatch from "picomatch";
import type { Selection } from "../core/store/plan.js";
import type { Assumption, Settings, Trace } from "../core/trace/trace.js";

/** Gives each trace the settings that it runs under: the user's, else its own, else those assumed for it. */
export function settingsResolver(selection: Pick<Selection, "settings" | "settingsByPath">): (trace: Trace) => Trace {
  const byPath = (selection.settingsByPath ?? []).map(({ pattern, settings }) => {
    const matches = picomatch([pattern, `${pattern}/**`], { dot: true });
    return { settings, covers: (path: string) => `${path}/`.startsWith(`${pattern}/`) || matches(path) };
  });
  return (trace) => {
    const path = resolve(trace.source);
    const layers = byPath.filter(({ covers }) => covers(path)).map(({ settings }) => settings);
    const declared: Settings = Object.assign({}, ...layers, selection.settings);
    const stillHolds = ({ setting }: Assumption) =>
      !setting ||
      (!Object.hasOwn(declared, setting.key) && (trace.settings[setting.key] ?? setting.value) === setting.value);
    const assumptions = (trace.assumptions ?? []).filter(stillHolds);
    const assumed = assumptions.flatMap(({ setting }) => (setting ? [[setting.key, setting.value]] : []));
    for (const [key, value] of Object.entries(declared)) {
      if (!Object.hasOwn(trace.settings, key) || trace.settings[key] === value) continue;
      const [recorded, instead] = [JSON.stringify(trace.settings[key]), JSON.stringify(value)];
      assumptions.push({ text: `${key} is declared as ${instead}, although the archive records ${recorded}` });
    }
    return { ...trace, settings: { ...Object.fromEntries(assumed), ...trace.settings, ...declared }, assumptions };
  };
}
