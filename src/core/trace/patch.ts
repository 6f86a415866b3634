/** One file's part of a patch in git's format. */
export interface PatchFile {
  /** Empty for text that comes before the first file, which is all of a submission that is no such patch. */
  path: string;
  /** Its path before the patch, which a rename changes. */
  oldPath: string;
  /** The starts of its blob's id before and after. Zeros stand for no file. */
  ids?: [string, string];
  text: string;
}

const HEADER = "diff --git ";
const IDS = /^index ([\da-f]{4,64})\.\.([\da-f]{4,64})(?= \d+$|$)/m;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** Git quotes an unusual name as C would, byte by byte. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

function fileOf(text: string): PatchFile {
  if (!text.startsWith(HEADER)) return { path: "", oldPath: "", text };
  const [head = ""] = text.split(/^(?:@@|GIT binary patch)/m, 1);
  const moved = (side: string) => new RegExp(`^(?:rename|copy) ${side} (.+)`, "m").exec(head)?.[1];
  // Unless the file moved, the first line has its name twice. A name may hold spaces, so only the length tells.
  const names = head.slice(HEADER.length).split("\n", 1)[0] ?? "";
  const [before = "", after = ""] = [names.slice(0, names.length >> 1), names.slice((names.length >> 1) + 1)].map(
    unquoted,
  );
  const name = before === after ? after : after.replace(/^[^/]*\//, "");
  const [from, to] = [moved("from"), moved("to")].map((each) => each && unquoted(each));
  const [, oldId, newId] = IDS.exec(head) ?? [];
  return { path: to ?? name, oldPath: from ?? name, ...(oldId && newId && { ids: [oldId, newId] }), text };
}

/** The parts, which joined are the whole text again. */
export function filesOfPatch(patch: string): PatchFile[] {
  return patch === "" ? [] : patch.split(/(?<=\n)(?=diff --git )/).map(fileOf);
}

/** A file's text with its ids as short as those of `other`. Git makes them longer in a larger repository. */
export function withIdsLike({ text, ids }: PatchFile, other: PatchFile | undefined): string {
  if (!ids || !other?.ids) return text;
  const [before, after] = ids.map((id, side) => id.slice(0, other.ids?.[side]?.length));
  return text.replace(IDS, `index ${before}..${after}`);
}
