import type { Counts } from "../../core/contract/census.js";
import { totalRecovered } from "../../core/environment/tape.js";
import { escapeMarkup, openingTag, tag } from "../document/html.js";
import { toTerminal } from "../document/terminal.js";
import type { Result } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { placeOf, witnessSides } from "../model/witness.js";
import { rungOf } from "../sections/ladder.js";

export type UnknownAs = "error" | "skipped";

function verdictOn(result: Result | undefined, unknownAs: UnknownAs): string {
  if (result?.outcome === "unknown") return tag(unknownAs, { message: `${result.kind}: ${result.reason}` });
  if (result?.outcome !== "difference") return "";
  const message = `${result.check} differs ${placeOf(result)}`.trimEnd();
  return tag(
    "failure",
    { message, type: result.check },
    escapeMarkup(toTerminal([witnessSides(result)], { color: false })),
  );
}

/** A suite for each control and each contract that the user chose, or else the headline. A test is a run. */
export function* junitReport(report: Report, unknownAs: UnknownAs = "error"): Generator<string> {
  const { cases, controls, chosen, headline, listing } = report;
  const totals = (all: Counts[]) => {
    const sum = (outcome: keyof Counts) => all.reduce((total, counts) => total + counts[outcome], 0);
    const [errors, skipped] = unknownAs === "error" ? [sum("unknown"), 0] : [0, sum("unknown")];
    return { tests: sum("match") + sum("difference") + sum("unknown"), failures: sum("difference"), errors, skipped };
  };
  const suites = (chosen.length > 0 ? chosen : [headline.name]).flatMap((contract) =>
    controls.map((control) => ({ contract, control, counts: rungOf(report, contract, control) })),
  );
  const unread = { match: 0, difference: 0, unknown: listing.unreadable.length };

  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `${openingTag("testsuites", { name: "samerun", ...totals([...suites.map(({ counts }) => counts), unread]) })}\n`;
  for (const { contract, control, counts } of suites) {
    const classname = `${contract} under ${control}`;
    yield `  ${openingTag("testsuite", { name: classname, ...totals([counts]) })}\n`;
    if (cases[0]?.controls[control]?.recovered) {
      const recovered = totalRecovered(cases.map((each) => each.controls[control]?.recovered));
      const properties = Object.entries(recovered).map(([name, value]) => tag("property", { name, value }));
      yield `    ${tag("properties", {}, properties.join(""))}\n`;
    }
    for (const { id, source, controls: judged } of cases) {
      const verdict = verdictOn(judged[control]?.contracts[contract], unknownAs);
      yield `    ${tag("testcase", { classname, name: id, file: source }, verdict)}\n`;
    }
    yield "  </testsuite>\n";
  }
  const files = listing.unreadable.map(({ source, message }) => {
    return tag("testcase", { classname: "unreadable", name: source }, tag(unknownAs, { message }));
  });
  if (files.length > 0) yield `  ${tag("testsuite", { name: "unreadable", ...totals([unread]) }, files.join(""))}\n`;
  yield "</testsuites>\n";
}
