import { Client, type Transport } from "@modelcontextprotocol/client";
import { messageOf } from "../../support/errors.js";
import { packageVersion } from "../../support/package.js";
import { setupFault } from "../javascript/faults.js";

/** The runner's watchdog decides when a server has taken too long. */
export const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };

/** The variable that holds a bearer token, for a server over HTTP. */
export const TOKEN_VARIABLE = "SAMERUN_MCP_TOKEN";

async function connected(transport: Transport, mode: "legacy" | "auto"): Promise<Client> {
  const versionNegotiation = { mode, probe: { timeoutMs: 10_000 } };
  const client = new Client({ name: "samerun", version: packageVersion() }, { versionNegotiation });
  await client.connect(transport, NO_TIMEOUT);
  return client;
}

/** An error of the SDK or of fetch, with what caused it, and without the token that a server may have echoed. */
export function describeFailure(error: unknown): string {
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
  const status = error instanceof Error && "status" in error ? `HTTP ${error.status}: ` : "";
  const [text, token] = [status + messageOf(error) + cause, process.env[TOKEN_VARIABLE]];
  return (token ? text.replaceAll(token, "[token]") : text).slice(0, 300);
}

function remedyFor(failure: string): string {
  if (/^HTTP 40[13]|unauthorized/i.test(failure))
    return `. Put a token in ${TOKEN_VARIABLE}, and add --pass-env ${TOKEN_VARIABLE}`;
  if (/^HTTP 40[45]/.test(failure))
    return ". Check the address, which usually ends in /mcp; the older SSE transport is not supported";
  return failure.includes("fetch failed") ? ". Check that it runs, and add --allow-network" : "";
}

/**
 * Shakes hands as every protocol before 2026-07-28 does, since an old server may not survive an unknown request.
 * A server that refuses is asked what it speaks.
 */
export async function connect(newTransport: () => Transport): Promise<Client> {
  try {
    return await connected(newTransport(), "legacy");
  } catch (error) {
    return connected(newTransport(), "auto").catch(() => {
      const failure = describeFailure(error);
      throw setupFault("the MCP server", `its handshake failed: ${failure}${remedyFor(failure)}`);
    });
  }
}
