/** Reads what only the engine's inspector can see: private fields, a proxy's parts, and a function's variables. */
import type { Runtime, Session } from "node:inspector";

export type Entry = [name: string, value: unknown];

type Properties = Record<"result" | "privateProperties" | "internalProperties", Runtime.InternalPropertyDescriptor[]>;

const HANDOVER = "samerun inspected";
let session: Session | undefined;

/** A session in the thread that it inspects answers at once. */
function post<Answer>(method: string, parameters: object): Answer {
  if (!session) {
    session = new (process.getBuiltinModule("node:inspector").Session)();
    session.connect();
  }
  let answer: unknown;
  session.post(method, { ...parameters, objectGroup: HANDOVER }, (_, result) => {
    answer = result;
  });
  if (answer === undefined) throw new Error(`Node's inspector did not answer ${method}`);
  return answer as Answer;
}

function propertiesOf(objectId: string | undefined): Properties {
  const found = post<Partial<Properties>>("Runtime.getProperties", { objectId, ownProperties: true });
  return { result: [], privateProperties: [], internalProperties: [], ...found };
}

/** Gives `read` the properties of `value`, and a function that turns the inspector's handles into real values. */
function inspecting<Result>(
  value: object,
  read: (properties: Properties, entriesOf: (slots: Runtime.InternalPropertyDescriptor[]) => Entry[]) => Result,
): Result {
  const handover = { value, values: [] as unknown[] };
  const expression = `globalThis["${HANDOVER}"]`;
  Reflect.set(globalThis, HANDOVER, handover);
  try {
    const evaluated = post<Runtime.EvaluateReturnType>("Runtime.evaluate", { expression: `${expression}.value` });
    const { objectId } = evaluated.result;
    return read(propertiesOf(objectId), (slots) => {
      const filled = slots.filter((slot) => slot.value);
      const functionDeclaration = `function (...values) { ${expression}.values = values; }`;
      post("Runtime.callFunctionOn", { objectId, functionDeclaration, arguments: filled.map((slot) => slot.value) });
      return filled.map(({ name }, at) => [name, handover.values[at]]);
    });
  } finally {
    Reflect.deleteProperty(globalThis, HANDOVER);
    post("Runtime.releaseObjectGroup", {});
  }
}

export const privateFieldsOf = (value: object): Entry[] =>
  inspecting(value, ({ privateProperties }, entriesOf) => entriesOf(privateProperties));

/** A proxy's `[[Handler]]` and `[[Target]]`. */
export const partsOfProxy = (proxy: object): Entry[] =>
  inspecting(proxy, ({ internalProperties }, entriesOf) => entriesOf(internalProperties));

/** The script that defines a function, and the variables of each scope that it closes over, the module's last. */
export function closureOf(closure: object): { script: string; scopes: Entry[][] } {
  return inspecting(closure, ({ internalProperties }, entriesOf) => {
    const slot = (name: string) => internalProperties.find((each) => each.name === name)?.value;
    const list = slot("[[Scopes]]");
    const scopes = (list ? propertiesOf(list.objectId).result : []).flatMap(({ value: scope }) =>
      scope?.objectId && !["Global", "Script"].includes(scope.description ?? "")
        ? [entriesOf(propertiesOf(scope.objectId).result)]
        : [],
    );
    return { script: String(slot("[[FunctionLocation]]")?.value?.scriptId), scopes };
  });
}
