/** Where a server speaks HTTP, and the port of one that we start. */
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../support/errors.js";
import { setupFault } from "../javascript/faults.js";

/** Stands for a free port, in the command and in the address. */
export const PORT = "{port}";

export const isAddress = (text: string) => /^https?:\/\//i.test(text.trim());

/** @param isStarted Whether the address is that of a server which we start, and so must be on this machine. */
export function checkedAddress(flag: string, given: string, isStarted: boolean): string {
  const text = given.trim();
  const sample = isStarted ? text.replace(PORT, "1") : text;
  const url = isAddress(sample) && URL.canParse(sample) ? new URL(sample) : undefined;
  if (!url || url.username || url.password) {
    throw new InputError(`${flag} must be like http://127.0.0.1:8000/mcp, with no password in it.`);
  }
  if (isStarted && !/^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname)) {
    throw new InputError(
      `${flag} is where the server that --mcp starts will listen, so its host must be 127.0.0.1 or localhost.`,
    );
  }
  return text;
}

function endpointOf(address: string): { host: string; port: number } {
  const { hostname, port, protocol } = new URL(address);
  return { host: hostname.replace(/[[\]]/g, ""), port: Number(port || (protocol === "https:" ? 443 : 80)) };
}

async function isListening(address: string): Promise<boolean> {
  const socket = connect(endpointOf(address));
  const connected = await once(socket, "connect").then(
    // On loopback, a port that nobody listens on can be connected to itself.
    () => socket.localPort !== socket.remotePort,
    () => false,
  );
  socket.destroy();
  return connected;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** A started server's address. Calls must never reach another server, such as the user's real one or another attempt's. */
export class Listener {
  private constructor(
    readonly address: string,
    readonly port: string,
    private readonly claim: Server,
  ) {}

  static async reserve(template: string): Promise<Listener> {
    const address = template.includes(PORT) ? template.replace(PORT, String(await freePort())) : template;
    const { port } = endpointOf(address);
    // Linux keeps such names for each network, as it does ports, and frees one when its process ends.
    const claim = createServer().unref();
    const isClaimed =
      process.platform !== "linux" ||
      (await once(claim.listen(`\0samerun-mcp-${port}`), "listening").catch(() => false));
    if (isClaimed && !(await isListening(address))) return new Listener(address, String(port), claim);
    claim.close();
    if (template.includes(PORT)) return Listener.reserve(template);
    throw setupFault(
      "the MCP server",
      `port ${port} is in use. Stop what listens there, write ${PORT} in --mcp and --mcp-url, or use --jobs 1`,
    );
  }

  /** The runner's watchdog decides when a server has taken too long. */
  async opened(signal: AbortSignal): Promise<void> {
    while (!(await isListening(this.address))) await sleep(20, undefined, { signal });
  }

  release(): void {
    this.claim.close();
  }
}
