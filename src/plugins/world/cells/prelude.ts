/**
 * Runs in QuickJS before the first cell, and gives the function that describes a thrown value.
 * Only numbers and JSON text cross between the cells and the host.
 */
export const PRELUDE = `(tools, write, request, random) => {
  const { parse, stringify } = JSON;
  const show = (value) =>
    typeof value !== "object" || value instanceof Error ? String(value) : stringify(value);

  class ApiError extends Error {}
  ApiError.prototype.name = "ApiError";

  const apis = {};
  for (const tool of parse(tools)) {
    const [app, name] = tool.split(".");
    (apis[app] ??= {})[name] = ({ raise_on_failure = true, ...values } = {}) => {
      const { status, body } = parse(request(stringify([tool, values])));
      if (status !== 200 && raise_on_failure) throw new ApiError(status + " " + body.message);
      return body;
    };
  }

  const print = (...values) => write(stringify(values.map(show).join(" ") + "\\n"));
  Object.assign(globalThis, { apis, print, console: { log: print, warn: print, error: print } });
  Math.random = random;

  return (thrown) => {
    const { name, message, stack } = thrown instanceof Error ? thrown : { name: "Uncaught", message: show(thrown) };
    return stringify([String(name), String(message), String(stack ?? ""), Object.keys(globalThis)]);
  };
}`;
