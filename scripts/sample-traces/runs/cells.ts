/** The cells that the scripted agents share. */
import type { AppName } from "../../../src/plugins/world/store.js";

export type Parameters = Record<string, string | number>;

export interface ScriptedRun {
  parameters: Parameters;
  cells: string[];
  /** Settings that the trace declares, besides the seed. */
  declared?: Parameters;
  /** Settings that the recording harness used, whatever the trace declares. */
  harness?: Parameters;
}

export interface Family {
  /** With `{name}` for a parameter. */
  instruction: string;
  runs: ScriptedRun[];
}

export const LOOK_AROUND =
  "profile = apis.supervisor.show_profile();\npasswords = apis.supervisor.show_passwords();\nprint(profile);";

export const DONE = "print(apis.supervisor.complete_task());";

/** Keeps the login in a variable named after the app, to be spread into later calls. */
export function logIn(app: AppName): string {
  return `${app} = apis.${app}.login({ email: profile.email, password: passwords.${app} });`;
}

export function logInAloud(app: AppName): string {
  return `${logIn(app)}\nprint(${app});`;
}

export function answer(expression: string): string {
  return `print(apis.supervisor.complete_task({ answer: String(${expression}) }));`;
}

/** A run whose parameters are also its cells' material. */
export function run(parameters: Parameters, ...cells: string[]): ScriptedRun {
  return { parameters, cells: [LOOK_AROUND, ...cells.map((cell) => fill(cell, parameters))] };
}

export function withOlderRenderer(scripted: ScriptedRun): ScriptedRun {
  return { ...scripted, harness: { error_renderer: "older" } };
}

export function fill(template: string, parameters: Parameters): string {
  return template.replace(/\{(\w+)\}/g, (whole, name: string) => String(parameters[name] ?? whole));
}
