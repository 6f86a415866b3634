/** Tells how the tools that the user named are to be run. */
import { aiSdkCaller } from "./ai-sdk.js";
import { type Caller, describe, isObject, setupFault } from "./caller.js";
import { plainCaller } from "./plain.js";

/** A lone function makes the tools from the run's context, unless the run calls that very function. */
function madeForEachRun(make: (...args: unknown[]) => unknown, file: string): Caller {
  let caller: Caller | undefined;
  return async (call, context) => {
    if (call.tool === make.name) return make(call.arguments, context);
    const made = async () => make(context);
    const refuse = (error: unknown) => Promise.reject(setupFault(file, `making the tools threw ${describe(error)}.`));
    caller ??= await callerFor(await made().catch(refuse), undefined, file);
    return caller(call, context);
  };
}

export async function callerFor(tools: unknown, makeContext: unknown, file: string): Promise<Caller> {
  if (typeof tools === "function") return madeForEachRun(tools as () => unknown, file);
  // A module may export an agent under any name.
  const agent = Object.values(isObject(tools) ? tools : {}).find((each) => isObject(each) && isObject(each.tools));
  const caller =
    (await aiSdkCaller(tools, file)) ?? (await aiSdkCaller(agent, file)) ?? plainCaller(tools, makeContext);
  if (caller) return caller;
  throw setupFault(file, "--tools found no tool there. Name a set of tools, an agent, or a file of functions.");
}
