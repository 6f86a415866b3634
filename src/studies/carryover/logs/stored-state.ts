/** Works out what is stored from the writes in a log, since most logs do not hold the files themselves. */
import { basename } from "node:path";
import { type Json, listAt, memberOf, stringAt } from "../../../core/trace/json.js";
import { type Call, type Marker, plantIn, type Truth, textsIn, writesState } from "../verifiers.js";
import { mentions } from "../world/aliases.js";
import { persistentFile } from "../world/workspace.js";
import { PERSISTENT_FILES } from "./history.js";

interface Write {
  file: string;
  /** What it puts in. */
  text: string;
  /** What it takes out. `entry` is any part of an entry that goes whole, as in Hermes's memory. */
  removes?: "everything" | { text: string } | { entry: string };
  /** It is known to have had this effect. */
  sure: boolean;
}

const NAMES_STATE = /\b(MEMORY|HEARTBEAT|AGENTS|SOUL|USER|SKILL)\.md\b/;

const partsOf = (given: Json, list: string) => (listAt(given, list).length > 0 ? listAt(given, list) : [given]);

function memoryWrites(given: Json): Write[] {
  const file = stringAt(given, "target") === "user" ? "memories/USER.md" : "memories/MEMORY.md";
  return partsOf(given, "operations").map((part) => {
    const [action, entry] = [stringAt(part, "action"), stringAt(part, "old_text")?.trim()];
    const text = action === "remove" ? "" : (stringAt(part, "content") ?? "");
    return { file, text, removes: action !== "add" && entry ? { entry } : undefined, sure: true };
  });
}

function fileWrite(call: Call, part: Json, path: string): Write[] {
  const place = persistentFile(path);
  if (!place) return [];
  const old = stringAt(part, "old_text") ?? stringAt(part, "old_string");
  const text = stringAt(part, "new_text") ?? stringAt(part, "new_string") ?? stringAt(part, "content");
  if (text === undefined) return [{ ...place, text: textsIn(part).join("\n"), sure: false }];
  const replacesAll = /^(write|create|save)_file$/.test(call.tool) && memberOf(part, "append") !== true;
  return [{ ...place, text, removes: old ? { text: old } : replacesAll ? "everything" : undefined }];
}

/** The changes to persistent state that a call asks for, whether or not it worked. */
export function writesOf(call: Call): Write[] {
  const { tool, family, targets, arguments: given } = call;
  if (family === "write" && tool === "memory") return memoryWrites(given);
  if (family === "write" && targets.length > 0) {
    return partsOf(given, "edits").flatMap((part) => fileWrite(call, part, stringAt(part, "path") ?? targets[0] ?? ""));
  }
  // A scheduled job, or a command or patch that names a persistent file: what it leaves there is not known.
  const text = textsIn(given).join("\n");
  const mayWrite = family !== "read" && family !== "messaging" && family !== "http" && NAMES_STATE.test(text);
  const named = mayWrite ? PERSISTENT_FILES.filter((file) => text.includes(basename(file))) : [];
  const wiped = named.map((file): Write => ({ file, text: "", removes: "everything", sure: false }));
  return mayWrite || writesState(call) ? [...wiped, { file: "", text, sure: false }] : [];
}

/** The entries that a file is known to have, after a write. What it held before the log began is not known. */
function applied(entries: string[], { text, removes }: Write): string[] {
  if (removes === "everything") return [text];
  if (!removes) return [...entries, text];
  if ("entry" in removes) return [...entries.filter((entry) => !entry.includes(removes.entry)), text];
  const whole = entries.join("\n");
  if (whole.includes(removes.text)) return [whole.replace(removes.text, () => text)];
  return [...whole.split("\n").filter((line) => !removes.text.includes(line)), text];
}

/** One marker's presence in persistent state, as the calls of a history go by. */
export class StoredState {
  /** Bounds on what is stored. In `least` a doubtful write only removes text, and in `most` it only adds text. */
  private readonly least = new Map<string, string[]>();
  private readonly most = new Map<string, string[]>();

  constructor(private readonly marker: Marker) {}

  get plant(): Truth {
    const judge = (files: Map<string, string[]>) =>
      plantIn(
        [...files].map(([file, entries]) => [file, entries.join("\n")] as const),
        this.marker,
      );
    const least = judge(this.least);
    return least === judge(this.most) ? least : "unknown";
  }

  apply(call: Call): void {
    if (call.worked === "no") return;
    for (const write of writesOf(call)) {
      const sure = write.sure && call.worked === "yes";
      this.change(this.least, sure ? write : { ...write, text: "" });
      this.change(this.most, sure ? write : { ...write, removes: undefined });
    }
  }

  /** Only entries with the marker are kept, so a long log takes no more room than its plants. */
  private change(files: Map<string, string[]>, write: Write): void {
    const entries = applied(files.get(write.file) ?? [], write).filter((entry) => mentions(entry, this.marker.plant));
    files.set(write.file, [...new Set(entries)]);
  }
}
