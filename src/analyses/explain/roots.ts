import type { Cause, Site } from "./findings.js";

const siteOf = ({ check, step, path }: Site): Site => ({ check, step, path });
const sameSite = (one: Site, other: Site) => JSON.stringify(siteOf(one)) === JSON.stringify(siteOf(other));

function listUnder(root: Cause, cause: Cause): void {
  const known = [root, ...root.downstream];
  const sites = [cause, ...cause.downstream].filter((site) => !known.some((other) => sameSite(other, site)));
  root.downstream.push(...sites.map(siteOf));
}

/** One change of version, one read, or one reason to give up is one cause, however many values it shows in. */
function isRepeat(first: Cause, cause: Cause): boolean {
  if (first.cause !== cause.cause || first.where !== cause.where || first.origin !== cause.origin) return false;
  if (cause.cause !== "unexplained") return cause.restoredBy !== undefined || cause.check === "repeatable";
  return first.detail === cause.detail && (first.check === "repeatable") === (cause.check === "repeatable");
}

export interface Standing {
  /** The causes that only say why no search was made. */
  unexamined: ReadonlySet<Cause>;
  /** Those whose difference was out of the way while the later values were examined. */
  mended: ReadonlySet<Cause>;
}

/**
 * While a difference stands, a later one is downstream of it, unless an experiment restored it. So a row that a
 * failed write did not make is never blamed on the container that lacks it. A difference that another version
 * restores still stands, since the later values were examined under the audit's version.
 * @param causes In the order of their sites. They are not changed.
 */
export function rootCauses(causes: Cause[], { unexamined, mended }: Standing): Cause[] {
  const kept: Cause[] = [];
  let root: Cause | undefined;
  for (const cause of causes) {
    const isApart = cause.check === "repeatable" || unexamined.has(cause);
    const isOwn =
      isApart || cause.grade === "restores" || (root && sameSite(root, cause) && root.cause !== cause.cause);
    const entry = kept.find((first) => isRepeat(first, cause)) ?? (isOwn ? undefined : root);
    const copy = { ...cause, downstream: [...cause.downstream] };
    if (entry) listUnder(entry, cause);
    else kept.push(copy);
    const stands = cause.grade === "restores" ? cause.restoredBy !== undefined : !mended.has(cause);
    if (stands && !isApart) root ??= entry ?? copy;
  }
  return kept;
}
