import { TraceFile } from "../core/trace-format/trace-file.js";
import type { LineSink } from "./recording.js";

const busy = new Set<SharedFile>();
process.on("exit", () => {
  for (const file of busy) file.abandon();
});

/** Lets runs that overlap in time share a file: the oldest is written as it goes, and the others wait their turn. */
export class SharedFile {
  private readonly queue: { waiting: string; ended: boolean }[] = [];
  private file?: TraceFile;

  constructor(private readonly path: string) {}

  join(): LineSink {
    this.file ??= new TraceFile(this.path);
    busy.add(this);
    const place = { waiting: "", ended: false };
    this.queue.push(place);
    return {
      path: this.path,
      append: (lines) => {
        place.waiting += lines;
        this.flush();
      },
      end: () => {
        place.ended = true;
        this.flush();
      },
    };
  }

  /** Writes whatever is still waiting, as when the process is interrupted. */
  abandon(): void {
    for (const place of this.queue) place.ended = true;
    this.flush();
  }

  private flush(): void {
    for (let first = this.queue[0]; first; first = this.queue[0]) {
      if (first.waiting) this.file?.append(first.waiting);
      first.waiting = "";
      if (!first.ended) return;
      this.queue.shift();
    }
    this.file?.close();
    this.file = undefined;
    busy.delete(this);
  }
}
