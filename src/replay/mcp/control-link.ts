/** Controls reach a Node or Python server through a module preloaded into it, which connects back to the host. */
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import type { Conditions, Operations, Usage } from "../../core/environment/protocol.js";
import { packagePath } from "../../support/package.js";
import { Fault } from "../javascript/faults.js";

/** One JSON line, answered with what the server drew and read since the last one. */
export interface ControlRequest {
  beforeStep?: boolean;
  set?: Operations["set"]["request"];
}

/** What SAMERUN_CONTROLS holds. A tape can be far larger than a variable may be, so it lies in a file. */
export interface LinkAddress {
  socket: string;
  conditions: Conditions;
  tapeFile?: string;
}

export class ControlLink {
  private readonly path = join(tmpdir(), "controls");
  private readonly sockets: Socket[] = [];
  private readonly listener = createServer((socket) => this.sockets.push(socket.on("error", () => {}).resume()));
  private server: { socket: Socket; replies: AsyncIterator<string> } | undefined;

  /** Starts listening, and gives the variables with which a server finds the link. */
  async listen({ tape, ...conditions }: Conditions, inherited: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
    await once(this.listener.listen(this.path), "listening");
    const tapeFile = tape && `${this.path}-tape.json`;
    if (tapeFile) await writeFile(tapeFile, JSON.stringify(tape));
    const preload = new URL("preload/node.js", import.meta.url).href;
    return {
      SAMERUN_CONTROLS: JSON.stringify({ socket: this.path, conditions, tapeFile } satisfies LinkAddress),
      NODE_OPTIONS: `--import=${preload} ${inherited.NODE_OPTIONS ?? ""}`,
      PYTHONPATH: [packagePath("src/replay/mcp/preload"), inherited.PYTHONPATH ?? []].flat().join(delimiter),
      PYTHONDONTWRITEBYTECODE: "1",
    };
  }

  /** Once the server has answered, it is the last process to have connected: any before it are launchers. */
  settle(): boolean {
    this.listener.close();
    const socket = this.sockets.findLast((each) => !each.destroyed);
    this.server = socket && { socket, replies: createInterface({ input: socket })[Symbol.asyncIterator]() };
    return socket !== undefined;
  }

  async ask(request: ControlRequest = {}): Promise<Usage> {
    if (!this.server) return {};
    this.server.socket.write(`${JSON.stringify(request)}\n`);
    const reply = await this.server.replies.next().catch(() => undefined);
    if (reply && !reply.done) return JSON.parse(reply.value) as Usage;
    // If the server is exiting, that is the better reason, and is about to be known.
    await new Promise((done) => setTimeout(done, 1000));
    throw new Fault({ ending: "infrastructure", reason: "the MCP server closed the link to its controls" });
  }

  close(): void {
    this.listener.close();
    for (const socket of this.sockets) socket.destroy();
  }
}
