import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export interface Seen {
  // biome-ignore lint/suspicious/noExplicitAny: whatever the client sent
  body: any;
  headers: IncomingHttpHeaders;
  at: number;
}

/** An assistant's message, or a function that writes the response itself. */
export type Answer = { content?: string; tool_calls?: object[] } | ((response: ServerResponse) => void);

export const calls = (...made: [name: string, argumentsJson: string][]): Answer => ({
  tool_calls: made.map(([name, text], index) => ({ id: `c${index}`, function: { name, arguments: text } })),
});

export const status =
  (code: number, headers: Record<string, string> = {}, message = "no"): Answer =>
  (response) =>
    response
      .writeHead(code, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error: { message } }));

/** A stand-in for a paid chat API, on loopback, until the test ends. A list of answers repeats its last. */
export async function modelServer(answers: Answer[] | ((seen: Seen) => Answer | Promise<Answer>)) {
  const seen: Seen[] = [];
  const server = createServer(async (request, response) => {
    const chunks: Buffer[] = [];
    for await (const chunk of request) chunks.push(chunk);
    const asked = { body: JSON.parse(Buffer.concat(chunks).toString()), headers: request.headers, at: Date.now() };
    seen.push(asked);
    const answer = Array.isArray(answers) ? (answers[seen.length - 1] ?? answers.at(-1)) : await answers(asked);
    if (typeof answer === "function") return answer(response);
    const usage = { prompt_tokens: 10, completion_tokens: 3 };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { role: "assistant", ...answer } }], usage }));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { seen, baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` };
}
