/** A reader guesses a setting from one run's file, but the runs of one evaluation all had the same. */
import { dirname } from "node:path";
import type { Assumption, Trace } from "../core/trace/trace.js";
import { groupBy } from "../support/group-by.js";

/** The most runs that wait in memory for their archive's guess. */
const MOST_WAITING = 5000;

type Guess = Assumption & Required<Pick<Assumption, "setting">>;

const evaluationOf = ({ archive, source, model }: Trace) => JSON.stringify([archive ?? dirname(source), model]);
const isGuess = (assumption: Assumption): assumption is Guess => assumption.setting?.candidates !== undefined;
const guessesOf = ({ assumptions = [] }: Trace) => assumptions.filter(isGuess);
const valuesOf = ({ setting: { value, candidates = [] } }: Guess) => [value, ...candidates];

/** The commonest guess among those that every run allows. */
function agreedAmong(guesses: Guess[]): Guess | undefined {
  const byValue = [...groupBy(guesses, ({ setting }) => setting.value).values()];
  return byValue
    .sort((one, other) => other.length - one.length)
    .map(([first]) => first)
    .find(({ setting }) => guesses.every((guess) => valuesOf(guess).includes(setting.value)));
}

function following(trace: Trace, agreed: Map<string, Guess | undefined>): Trace {
  const settings = { ...trace.settings };
  const assumptions = trace.assumptions?.map((own) => {
    const shared = isGuess(own) && agreed.get(own.setting.key);
    if (!shared) return own;
    const { key, value } = shared.setting;
    const isRecorded = (settings[key] ?? own.setting.value) !== own.setting.value;
    if (isRecorded || !valuesOf(own).includes(value)) return own;
    if (Object.hasOwn(settings, key)) settings[key] = value;
    return { text: shared.text, setting: { key, value, candidates: valuesOf(own).filter((each) => each !== value) } };
  });
  return { ...trace, settings, assumptions };
}

/** Gives the runs of one archive of one model one value for each assumed setting, and keeps their order. */
export async function* withOneAssumption(traces: AsyncIterable<Trace>): AsyncGenerator<Trace> {
  const decided = new Map<string, Map<string, Guess | undefined>>();
  const waiting: Trace[] = [];

  function* release(): Generator<Trace> {
    if (!waiting[0]) return;
    const byKey = groupBy(waiting.flatMap(guessesOf), ({ setting }) => setting.key);
    const agreed = new Map([...byKey].map(([key, guesses]) => [key, agreedAmong(guesses)]));
    decided.set(evaluationOf(waiting[0]), agreed);
    for (const trace of waiting.splice(0)) yield following(trace, agreed);
  }

  for await (const trace of traces) {
    const first = waiting[0];
    if (first && (evaluationOf(first) !== evaluationOf(trace) || waiting.length >= MOST_WAITING)) yield* release();
    const isGuessed = guessesOf(trace).length > 0;
    const agreed = isGuessed && decided.get(evaluationOf(trace));
    if (agreed) yield following(trace, agreed);
    else if (isGuessed || waiting.length > 0) waiting.push(trace);
    else yield trace;
  }
  yield* release();
}
