// Serves one JavaScript or TypeScript tool file to log.ts, in the same way as serve.py.
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { Environment } = await import(pathToFileURL(process.argv[2]).href);
const environment = new Environment({});

async function runTool(request) {
  try {
    const result = await environment.call(request.tool, request.arguments);
    return typeof result === "string" ? result : JSON.stringify(result);
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const reply = request === "verdict" ? environment.verdict?.() : await runTool(request);
  console.log(JSON.stringify(reply ?? null));
}
