import { isJSONRPCRequest, type JSONRPCMessage, parseJSONRPCMessage } from "@modelcontextprotocol/client";
import type { JsonText } from "../../core/trace/json.js";
import { Fault } from "../javascript/faults.js";

function messageOfText(text: string): JSONRPCMessage | undefined {
  try {
    return parseJSONRPCMessage(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/**
 * The messages of one server as text, over either transport. The SDK passes every message through JSON.parse and
 * JSON.stringify, which would turn 25.0 into 25, and skips noise that should end the attempt.
 */
export class Wire {
  /** Rejects once the server has exited, or has broken the protocol. */
  readonly failure: Promise<never>;
  /** Set after the handshake. A failure before that is most likely a fault in the user's command. */
  ready = false;
  /** The arguments of the next `tools/call`, and then its reply, both as written. */
  call: { arguments: JsonText; id?: unknown; reply?: string } = { arguments: "{}" };
  private reject: (fault: Fault) => void = () => {};

  constructor() {
    this.failure = new Promise((_, reject) => {
      this.reject = reject;
    });
    this.failure.catch(() => {});
  }

  write(message: JSONRPCMessage): string {
    if (!isJSONRPCRequest(message) || message.method !== "tools/call") return JSON.stringify(message);
    this.call = { arguments: this.call.arguments, id: message.id };
    const { name, _meta } = message.params ?? {};
    const meta = _meta ? `"_meta":${JSON.stringify(_meta)},` : "";
    const params = `{${meta}"name":${JSON.stringify(name)},"arguments":${this.call.arguments}}`;
    return `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"method":"tools/call","params":${params}}`;
  }

  /** The message, unless it ends the attempt. `asNoise` says what the server did if it is none. */
  read(text: string, asNoise: string): JSONRPCMessage | undefined {
    const message = messageOfText(text);
    if (!message) return this.fail(`${asNoise}: ${JSON.stringify(text.slice(0, 120))}`);
    const asked = "method" in message && /^(sampling|elicitation)\//.test(message.method) && message.method;
    if (asked || ("result" in message && message.result.resultType === "input_required")) {
      return this.fail(`asked for ${asked || "input"}, which no user or model is there to answer`);
    }
    if (!("method" in message) && message.id === this.call.id) this.call.reply = text;
    return message;
  }

  fail(what: string, setup = false): undefined {
    this.reject(new Fault({ ending: "infrastructure", reason: `the MCP server ${what}`, ...(setup && { setup }) }));
  }
}
