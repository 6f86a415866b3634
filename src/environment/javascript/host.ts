/** The JavaScript host: a child process that reads requests from descriptor 3 and writes replies to 4. */
import { Socket } from "node:net";
import { linesOf } from "../../support/lines.js";
import { decodeLine, encodeLine, type Load, type Request } from "../protocol.js";
import { Attempts } from "./attempts.js";

const CLOSE_WAIT_MS = 2000;

const requests = new Socket({ fd: 3, writable: false });
const replies = new Socket({ fd: 4, readable: false });
const attempts = new Attempts((reply) => replies.write(encodeLine(reply)), process.argv.includes("--reuse-thread"));

/** Gives the environment a moment to close. `exit` would wait for a thread that is inside native code. */
async function shutDown(): Promise<void> {
  setTimeout(() => process.kill(process.pid, "SIGKILL"), CLOSE_WAIT_MS);
  await attempts.finish();
  replies.end(() => process.exit(0));
}

let queue = Promise.resolve();
const lines = linesOf(requests);
lines.on("data", (line: string) => {
  if (line === "") return;
  const message = decodeLine(line) as Load | Request | undefined;
  if (!message) throw new Error("a request was damaged");
  queue = queue.then(() => attempts.handle(message));
});
lines.on("close", shutDown).on("error", shutDown);
replies.on("error", () => undefined);
process.on("SIGTERM", shutDown);
