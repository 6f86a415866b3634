import type { Cause, CauseName, Site } from "./findings.js";

/** A difference with one of these may have left the environment in another state than the run had. */
const CHANGES_THE_RUN: CauseName[] = ["unexplained", "leaked-state", "incomplete-trace"];

const siteOf = ({ check, step, path }: Site): Site => ({ check, step, path });
const sameSite = (one: Site, other: Site) => JSON.stringify(siteOf(one)) === JSON.stringify(siteOf(other));

/**
 * While a difference stands, a later one is downstream of it, unless an experiment restored it. So a row that a
 * failed write did not make is never blamed on the container that lacks it.
 * @param causes In the order of their sites.
 * @param unexamined Those that say why no search was made. They stay, and stand for nothing.
 */
export function rootCauses(causes: Cause[], unexamined: ReadonlySet<Cause>): Cause[] {
  let root: Cause | undefined;
  return causes.filter((cause) => {
    if (cause.grade === "restores" || cause.check === "repeatable" || unexamined.has(cause)) return true;
    if (!root || (sameSite(root, cause) && cause.cause !== root.cause)) {
      if (CHANGES_THE_RUN.includes(cause.cause)) root ??= cause;
      return true;
    }
    const known = [root, ...root.downstream];
    const sites = [cause, ...cause.downstream].filter((site) => !known.some((other) => sameSite(other, site)));
    root.downstream.push(...sites.map(siteOf));
    return false;
  });
}
