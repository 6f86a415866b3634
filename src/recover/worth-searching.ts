/** Which runs control R searches. The others keep the result that they have under another control. */
import { differencesBetween } from "../core/contract/compare-observations.js";
import { observeArchive, observeAttempt, observeRepetition } from "../core/contract/observation.js";
import type { Evidence } from "../core/environment/evidence.js";
import type { Derivation } from "../core/store/stored-audit.js";
import { align, Outline } from "../core/trace/alignment.js";
import type { Trace } from "../core/trace/trace.js";

function differsFromArchive(trace: Trace, attempts: Evidence[]): boolean {
  const archive = observeArchive(trace);
  return attempts.some((each) => !differencesBetween(archive, observeAttempt(each, trace.steps.length)).next().done);
}

/** Whether anything suggests that other draws, times or set orders would give another result. */
function hasFreeInputs({ steps }: Trace, attempts: Evidence[]): boolean {
  if (attempts.some((evidence) => [evidence.start, ...evidence.steps].some((usage) => usage?.reads?.length)))
    return true;
  // SQLite, a server and an import draw without our seeing it, but then the repetitions disagree or a date differs.
  const [first, ...others] = attempts.map((each) => observeRepetition(each, steps.length));
  if (first && others.some((other) => !differencesBetween(first, other).next().done)) return true;
  return steps.some(({ output }, at) => {
    const replayed = attempts[0]?.steps[at]?.output;
    if (!("text" in output) || replayed === undefined || replayed === output.text) return false;
    const outline = new Outline(output.text);
    const { twins, reordered } = align(outline, new Outline(replayed));
    const isOtherTime = ({ text }: { text: string }, index: number) =>
      twins[index]?.text !== text && showsToday(twins[index]?.text);
    return reordered.length > 0 || outline.fields.some(isOtherTime);
  });
}

function showsToday(text = ""): boolean {
  return text.includes(String(new Date().getFullYear())) || /^\d\d:\d\d/.test(text);
}

/** The control whose attempts can stand for those under R, if one can. `unasked`: the user did not name R. */
export function standInForR(
  trace: Trace,
  under: (control: string) => Evidence[],
  unasked: boolean,
): Derivation | undefined {
  const derived = (from: string, why: string) => ({ control: "R", from, why });
  const matchesUnder = (control: string) => under(control).length > 0 && !differsFromArchive(trace, under(control));
  if (matchesUnder("N")) return derived("N", "it does not differ under N");
  // With a declared seed, a search would only try what C has tried.
  if (trace.settings.seed !== undefined && matchesUnder("C")) return derived("C", "it does not differ under C");
  const ranCommands = under("N").some(({ steps }) => steps.some((step) => step?.command));
  if (unasked && ranCommands) return derived("N", "it ran shell commands, whose clock and draws no tape reaches");
  return unasked && !hasFreeInputs(trace, under("N")) ? derived("N", "it drew nothing and read no clock") : undefined;
}
