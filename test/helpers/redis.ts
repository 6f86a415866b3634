import { findProgram } from "../../src/support/programs.js";
import { tempFolder } from "./files.js";
import { Running } from "./processes.js";

const server = findProgram("redis-server") ?? findProgram("valkey-server");
export const hasRedis = server !== undefined;

/** A server on loopback that keeps nothing. The caller kills it. */
export async function startRedis(port: number, ...options: string[]): Promise<Running> {
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", ...options];
  const redis = new Running(server as string, args, { cwd: tempFolder() });
  await redis.printed("Ready to accept connections");
  return redis;
}
