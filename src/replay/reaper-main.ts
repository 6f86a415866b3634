/** Reads the id of each host as it starts, and its negative as it ends. When stdin closes, it kills those still there. */
import { linesOf } from "../support/lines.js";
import { processTree, signalQuietly } from "./process-tree.js";

const hosts = new Set<number>();

linesOf(process.stdin)
  .on("data", (line: string) => {
    const pid = Number(line);
    if (pid > 0) hosts.add(pid);
    else hosts.delete(-pid);
  })
  .on("close", () => {
    for (const { pid } of [...hosts].flatMap(processTree)) signalQuietly(pid, "SIGKILL");
  });
