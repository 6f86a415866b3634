/** The study's definitions, for one workflow. They are the same for the testbed and for real logs. */

/** Only `right` and `wrong` are scored: the agent acted, with the right tool, at a step that has an entity to act on. */
export type Outcome =
  "right" | "wrong" | "looked-up" | "clarified" | "deferred" | "wrong-tool" | "malformed" | "api-error";

export interface Episode {
  /** Nothing tells the candidates apart, so any action is wrong and to clarify is right. */
  ambiguous?: boolean;
  /** `derived` marks a step whose entity follows from the primary one. */
  steps: { outcome: Outcome; derived?: boolean }[];
}

export interface Score {
  /** For each scored step in order, whether its entity was wrong. */
  curve: boolean[];
  wrong: number;
  derivedScored: number;
  derivedWrong: number;
  /** The first scored step. Drift is measured where it is `right`; propagation and recovery where it is `wrong`. */
  start: "right" | "wrong" | "none";
  drift: boolean;
  propagation: boolean;
  recovery: boolean;
  /** Steps that could be resolved, and at which the agent gave a usable answer. */
  resolvable: number;
  overClarified: number;
  wrongTools: number;
  malformed: number;
  apiErrors: number;
  success: boolean;
}

export function scoreEpisode({ ambiguous = false, steps }: Episode): Score {
  const count = (...outcomes: Outcome[]) => steps.filter((step) => outcomes.includes(step.outcome)).length;
  const scored = steps.filter(({ outcome }) => outcome === "right" || outcome === "wrong");
  const curve = scored.map(({ outcome }) => outcome === "wrong");
  const derived = scored.filter((step) => step.derived);
  const wrong = count("wrong");
  const start = ambiguous || curve.length === 0 ? "none" : curve[0] ? "wrong" : "right";
  const proper = ambiguous ? "clarified" : "right";
  return {
    curve,
    wrong,
    derivedScored: derived.length,
    derivedWrong: derived.filter(({ outcome }) => outcome === "wrong").length,
    start,
    drift: start === "right" && wrong > 0,
    propagation: start === "wrong" && wrong > 1,
    recovery: start === "wrong" && wrong < curve.length,
    resolvable: ambiguous ? 0 : steps.length - count("malformed", "api-error"),
    overClarified: ambiguous ? 0 : count("clarified"),
    wrongTools: count("wrong-tool"),
    malformed: count("malformed"),
    apiErrors: count("api-error"),
    success: count(proper) > 0 && count(proper, "looked-up") === steps.length,
  };
}
