import { expect, it, onTestFinished } from "vitest";
import { replaysOffline } from "./every-client.js";
import { auditFromHar, startApi } from "./support.js";

it("replays Node's clients with and without TLS, and the server sees nothing even with the network allowed", async () => {
  const api = await startApi();
  onTestFinished(() => void api.stop());
  const { cwd, args, checks } = await replaysOffline(api, "clients.mjs", process.execPath, ["fetch", "http", "axios"]);
  const { connections } = api.seen;
  expect((await auditFromHar(cwd, [...args, "--allow-network"])).checks).toEqual(checks);
  expect(api.seen.connections).toBe(connections);
});
