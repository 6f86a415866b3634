import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { Module } from "../builtins.js";
import type { Compiled } from "./compile.js";
import type { HookData } from "./hooks.js";

/** Lets this thread import TypeScript. Gives a function that lists the URLs loaded since it was last called. */
export function registerTypeScript(compiled: Compiled): () => string[] {
  const { port1: received, port2: loaded } = new MessageChannel();
  process.setSourceMapsEnabled(true);
  Module.register<HookData>(new URL("hooks.js", import.meta.url), {
    data: { compiled, loaded },
    transferList: [loaded],
  });
  return () => {
    const urls: string[] = [];
    for (let next = receiveMessageOnPort(received); next; next = receiveMessageOnPort(received))
      urls.push(next.message);
    return urls;
  };
}
