import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { Trace } from "../../../core/trace/trace.js";
import { type Episode, type Score, scoreEpisode } from "../measures.js";
import { type Binding, bindingReader } from "../slots.js";
import type { SlotMap } from "./slot-map.js";

interface BoundCall {
  /** Counts from 1, as `show` does. */
  step: number;
  tool: string;
  bindings: Binding[];
}

export interface LoggedRun {
  id: string;
  family: string;
  restricted?: boolean;
  calls: BoundCall[];
  /** Absent where no gold entity is known. */
  score?: Score;
}

/** A call is one scored step, and wrong if any of its slots is. */
function episodeOf(calls: BoundCall[], gold: Map<string, string>, map: SlotMap): Episode {
  const steps = calls.flatMap(({ bindings }) => {
    const known = bindings.filter(({ slot }) => gold.has(slot));
    if (known.length === 0) return [];
    const wrong = known.filter(({ slot, entity }) => gold.get(slot) !== entity);
    const derived = (wrong.length > 0 ? wrong : known).every(({ slot }) => map.derived.has(slot));
    return [{ outcome: wrong.length > 0 ? ("wrong" as const) : ("right" as const), derived }];
  });
  return { steps };
}

/** Keeps of each trace only its bindings, so that an archive need not fit in memory. */
export function logReader(map: SlotMap): (trace: Trace) => LoggedRun {
  const bindingsOf = bindingReader(map.arguments);
  return (trace) => {
    const calls = trace.steps.flatMap(({ action }, index) => {
      if (action.kind !== "call") return [];
      const bindings = bindingsOf(action.tool, tryParseJson(action.arguments));
      return bindings.length > 0 ? [{ step: index + 1, tool: action.tool, bindings }] : [];
    });
    const gold = map.goldOf(trace);
    const score = gold.size > 0 ? scoreEpisode(episodeOf(calls, gold, map)) : undefined;
    return { id: trace.id, family: trace.family, restricted: trace.restricted, calls, score };
  };
}
