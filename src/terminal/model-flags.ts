/** The options of commands that can call a model. */
import { type Command, InvalidArgumentError } from "commander";
import { Endpoint } from "../record/agent/endpoint.js";
import { InputError } from "../support/errors.js";
import { positiveInteger, seconds, wholeNumber } from "./flags.js";

export interface EndpointFlags {
  baseUrl?: string;
  keyEnv?: string | null;
  requestTimeout?: number;
  retries?: number;
  maxTokens?: number;
  temperature?: number;
}

function temperature(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number, 0 or more.");
}

/** Adds to the current group of options, which starts with the command's own `--model`. */
export function addEndpointOptions(command: Command): Command {
  return command
    .option("--base-url <url>", "an OpenAI-compatible endpoint, such as http://127.0.0.1:8080/v1; there is no default")
    .option("--key-env <name>", "the variable that holds the key (default: SAMERUN_API_KEY, if set)")
    .option("--request-timeout <s>", "the cap for one request (default: 120)", seconds)
    .option("--retries <n>", "further tries of a request that failed (default: 3)", wholeNumber)
    .option("--max-tokens <n>", "the cap on a reply's length", positiveInteger)
    .option("--temperature <t>", "the sampling temperature (default: the server's)", temperature);
}

export function endpointOf(model: string, flags: EndpointFlags): Endpoint {
  const { baseUrl, keyEnv, requestTimeout, retries, maxTokens, temperature } = flags;
  if (baseUrl === undefined) {
    throw new InputError(
      "a model needs --base-url URL, such as http://127.0.0.1:8080/v1. There is no default endpoint.",
    );
  }
  return new Endpoint({ model, baseUrl, keyEnv, requestTimeout, retries, maxTokens, temperature });
}

export function usageLine({ name, used }: Endpoint): string {
  return `${name}: replies ${used.replies}, input tokens ${used.input}, output tokens ${used.output}`;
}
