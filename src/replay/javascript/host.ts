/** The JavaScript host: a child process that speaks the runner's protocol, and makes each attempt in a thread. */
import { Attempts } from "./attempts.js";
import { Channel } from "./channel.js";

const CLOSE_WAIT_MS = 2000;

const channel = new Channel();
const attempts = new Attempts((reply) => channel.send(reply), process.argv.includes("--reuse-thread"));

/** Gives the environment a moment to close. `exit` would wait for a thread that is inside native code. */
async function shutDown(): Promise<void> {
  setTimeout(() => process.kill(process.pid, "SIGKILL"), CLOSE_WAIT_MS);
  await attempts.finish();
  channel.exit();
}

channel.serve((request) => attempts.handle(request), shutDown);
