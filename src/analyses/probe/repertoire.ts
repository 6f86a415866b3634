/** The actions that a search may try, by tool. */
import { z } from "zod";
import type { Control } from "../../core/control.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { Action, Trace } from "../../core/trace/trace.js";
import { invoke, missOf, type Subject, whenRestored } from "./subject.js";

export interface Candidate {
  tool: string;
  action: Action;
}

const ACTIONS_KEPT = 20;

const offered = z.array(
  z.union([
    z.object({ kind: z.literal("call"), tool: z.string(), arguments: z.string() }),
    z.object({ kind: z.literal("cell"), code: z.string(), tool: z.string().optional() }),
  ]),
);

/** A cell without a label goes by its last call of the shape `apis.phone.login(`, as `phone.login`. */
function toolOf(action: Action): string {
  if (action.kind === "call") return action.tool;
  return action.tool ?? [...action.code.matchAll(/(?<![\w.])\w+\.(\w+\.\w+)\(/g)].at(-1)?.[1] ?? "other cells";
}

/** An action is tried on the runs of its own environment that used one of the same apps. */
function groupsOf({ environment, apps = [] }: Trace): string[] {
  return (apps.length > 0 ? apps : [""]).map((app) => JSON.stringify([environment, app]));
}

export class Repertoire {
  /** By group, then by tool, then by the action's text. */
  private readonly groups = new Map<string, Map<string, Map<string, Action>>>();
  private readonly asked = new Set<string>();

  constructor(traces: Iterable<Trace>) {
    for (const trace of traces) {
      for (const { action, skip } of trace.steps) if (skip === undefined) this.add(groupsOf(trace), action);
    }
  }

  /** Every tool that suits the case, each with one of its actions, in a random order. */
  async draw(subject: Subject, random: () => number): Promise<Candidate[]> {
    const groups = groupsOf(subject.trace);
    await this.askForTools(subject, groups);
    const actions = new Map<string, Action[]>();
    for (const [tool, byText] of groups.flatMap((group) => [...(this.groups.get(group) ?? [])])) {
      actions.set(tool, [...(actions.get(tool) ?? []), ...byText.values()]);
    }
    return [...actions]
      .map(([tool, all]) => ({ tool, action: all[Math.floor(random() * all.length)] as Action, place: random() }))
      .sort((left, right) => left.place - right.place);
  }

  /** Adds the environment's tools that need no arguments, if it lists them. */
  private async askForTools(subject: Subject, groups: string[]): Promise<void> {
    if (groups.every((group) => this.asked.has(group))) return;
    for (const group of groups) this.asked.add(group);
    const atStart = { ...subject, program: { ...subject.program, at: 0 } };
    const control = subject.controls[0] as Control;
    const answer = await whenRestored(atStart, control, 1, (session) => invoke(session, "tools")).catch(missOf);
    const actions = typeof answer === "string" ? offered.safeParse(tryParseJson(answer)).data : undefined;
    for (const action of actions ?? []) this.add(groups, action);
  }

  private add(groups: string[], action: Action): void {
    const tool = toolOf(action);
    for (const group of groups) {
      const tools = this.groups.get(group) ?? new Map<string, Map<string, Action>>();
      const actions = tools.get(tool) ?? new Map<string, Action>();
      if (actions.size < ACTIONS_KEPT) actions.set(JSON.stringify(action), action);
      this.groups.set(group, tools.set(tool, actions));
    }
  }
}
