import { listed, plural } from "../../support/text.js";
import { paragraph, table } from "../document/document.js";
import { toLatex } from "../document/latex.js";
import type { Report } from "../model/report.js";
import { crossTableGrid } from "../sections/census.js";
import { rungOf } from "../sections/ladder.js";
import { describeLimits, describeUse, interpreterOf } from "../sections/provenance.js";

function methods({ plan, cases, runtimes, attempts, assumptions, masks, listing }: Report): string {
  const runs = plural(cases.length, cases.every(({ synthetic }) => synthetic) ? "synthetic run" : "archived run");
  const environments = new Set(runtimes.map((runtime) => [runtime.name, ...interpreterOf(runtime)].join(" on ")));
  const controls = plan.controls.map((control) => `${control.name} (${describeUse(control, { cases })})`);
  const caps = [...attempts.limits.values()].map(describeLimits);
  const sentence = (label: string, items: string[]) => (items.length > 0 ? [`${label}: ${items.join("; ")}.`] : []);
  return [
    `We re-executed ${runs} with samerun ${plan.samerun} and no model calls`,
    environments.size > 0 ? `, in ${listed([...environments])}` : "",
    `, with ${plural(plan.repeat, "repetition")} under ${listed(controls)}`,
    attempts.stoppedEarly ? ", stopping at the first differing output" : "",
    caps.length > 0 ? `, capped at ${listed(caps, "or")}.` : ".",
    ...[
      ...(attempts.missing > 0
        ? [`${plural(attempts.missing, "planned attempt was", "planned attempts were")} not made.`]
        : []),
      ...(listing.unreadable.length > 0 ? [`${plural(listing.unreadable.length, "input")} could not be read.`] : []),
      ...sentence(
        "Assumptions",
        assumptions.map(({ text, count }) => `${text} (${plural(count, "run")})`),
      ),
      ...sentence(
        "Deviations",
        attempts.deviations.list().map(({ text }) => text),
      ),
      ...sentence(
        "Masks",
        masks.map(({ contract, name, fired }) => `${name} of ${contract} fired ${plural(fired, "time")}`),
      ),
    ].map((text) => ` ${text}`),
  ].join("");
}

/** The methods in a paragraph, the ladder and the cross-tables. */
export function latexReport(report: Report): string {
  const { shown, controls, census, cases } = report;
  const rows = shown.map(({ name }) => [
    name,
    ...controls.map((control) => Object.values(rungOf(report, name, control)).join("/")),
  ]);
  const caption = `Runs that match/differ/are unknown, of ${cases.length}. Every repetition must support a match.`;
  return toLatex([
    paragraph(methods(report)),
    { ...table(["Contract", ...controls], rows, "lr"), caption },
    ...census.crossTables.map((each) => crossTableGrid(report, each)),
  ]);
}
