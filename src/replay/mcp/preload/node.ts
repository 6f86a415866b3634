/** Preloaded into a Node server: puts it under the attempt's controls, and answers the host's control link. */
import { existsSync, fstatSync } from "node:fs";
import { connect } from "node:net";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { isMainThread } from "node:worker_threads";
import type { Conditions } from "../../../core/environment/protocol.js";
import { Controls } from "../../javascript/controls/controls.js";
import { namePlacesFrom } from "../../javascript/controls/reads.js";
import type { ControlRequest } from "../control-link.js";

/** A launcher hands its stdin on to the server. A process with another one is the server's helper. */
function readsTheClient(): boolean {
  const stdin = String(fstatSync(0).ino);
  process.env.SAMERUN_STDIN ??= stdin;
  return process.env.SAMERUN_STDIN === stdin;
}

function serve(path: string, conditions: Conditions): void {
  const controls = new Controls(conditions);
  controls.activate();
  namePlacesFrom(dirname(process.argv[1] ?? "."));
  const socket = connect(path).unref();
  createInterface({ input: socket })
    .on("error", () => {})
    .on("line", (line) => {
      const request = JSON.parse(line) as ControlRequest;
      if (request.set) controls.set(request.set);
      if (request.beforeStep) controls.beforeStep();
      socket.write(`${JSON.stringify(controls.takeUsage())}\n`);
    });
}

const link = JSON.parse(process.env.SAMERUN_CONTROLS ?? "null") as { socket: string; conditions: Conditions } | null;
if (link && isMainThread && existsSync(link.socket) && readsTheClient()) serve(link.socket, link.conditions);
