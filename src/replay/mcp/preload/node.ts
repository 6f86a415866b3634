/** Preloaded into a Node server: puts it under the attempt's controls, and answers the host's control link. */
import { existsSync, fstatSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { isMainThread } from "node:worker_threads";
import type { Tape } from "../../../core/environment/tape.js";
import { Controls } from "../../javascript/controls/controls.js";
import { namePlacesFrom } from "../../javascript/controls/reads.js";
import { divertConnections } from "../../javascript/network.js";
import type { ControlRequest, LinkAddress } from "../control-link.js";

/** A launcher hands its stdin on to the server. A process with another one is the server's helper. */
function readsTheClient(): boolean {
  const stdin = String(fstatSync(0).ino);
  process.env.SAMERUN_STDIN ??= stdin;
  return process.env.SAMERUN_STDIN === stdin;
}

function serve({ socket: path, conditions, tapeFile }: LinkAddress): void {
  const tape = tapeFile ? (JSON.parse(readFileSync(tapeFile, "utf8")) as Tape) : undefined;
  const controls = new Controls({ ...conditions, tape });
  controls.activate();
  namePlacesFrom(dirname(process.argv[1] ?? "."));
  const socket = connect(path).unref();
  createInterface({ input: socket })
    .on("error", () => {})
    .on("line", (line) => {
      const request = JSON.parse(line) as ControlRequest;
      if (request.set) controls.set(request.set);
      const usage = controls.takeUsage();
      if (request.beforeStep) controls.beforeStep();
      socket.write(`${JSON.stringify(usage)}\n`);
    });
}

if (process.env.SAMERUN_HTTP) divertConnections(process.env.SAMERUN_HTTP);

const link = JSON.parse(process.env.SAMERUN_CONTROLS ?? "null") as LinkAddress | null;
if (link && isMainThread && existsSync(link.socket) && readsTheClient()) serve(link);
