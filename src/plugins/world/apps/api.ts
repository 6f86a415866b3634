/** How an API is declared: its parameters, and a function of their values. */
import type { Credentials } from "../credentials.js";
import type { AppName, Store } from "../store.js";

export interface Context {
  app: AppName;
  /** The app's own store. */
  store: Store;
  storeOf(app: AppName): Store;
  credentials: Credentials;
  /** The task's time, in ISO 8601. */
  now: string;
  instruction: string;
}

export interface User {
  id: number;
  email: string;
  password: string;
  reset_code: string | null;
}

interface Kinds {
  text: string;
  "text?": string | undefined;
  integer: number;
}

type Parameters = Record<string, keyof Kinds>;
type Values<Declared extends Parameters> = { [Name in keyof Declared]: Kinds[Declared[Name]] };

export interface Api {
  parameters: Parameters;
  run(values: Record<string, unknown>, context: Context): unknown;
}

export type App = Record<string, Api>;

/** A response other than 200. */
export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    readonly status: number,
    readonly detail: string,
  ) {
    super(`${status} ${detail}`);
  }
}

export function api<const Declared extends Parameters>(
  parameters: Declared,
  run: (values: Values<Declared>, context: Context) => unknown,
): Api {
  return {
    parameters,
    run(values, context) {
      const unexpected = Object.keys(values).find((name) => !Object.hasOwn(parameters, name));
      if (unexpected !== undefined) throw new ApiError(422, `There is no parameter ${unexpected}.`);
      for (const [name, kind] of Object.entries(parameters)) {
        const value = values[name];
        if (kind === "text?" && value === undefined) continue;
        if (kind === "integer" ? Number.isSafeInteger(value) : typeof value === "string") continue;
        throw new ApiError(422, `The parameter ${name} must be ${kind === "integer" ? "an integer" : "text"}.`);
      }
      return run(values as Values<Declared>, context);
    },
  };
}

/** An API that also takes an `access_token`, and acts for its holder. */
export function userApi<const Declared extends Parameters>(
  parameters: Declared,
  run: (values: Values<Declared>, context: Context & { user: User; token: string }) => unknown,
): Api {
  return api({ ...parameters, access_token: "text" }, (values, context) => {
    const token = String(values.access_token);
    const user = userWith(context.store, context.credentials.holderOf(context.app, token) ?? "");
    if (!user) throw new ApiError(401, "The access token is invalid, expired or logged out.");
    return run(values as Values<Declared>, { ...context, user, token });
  });
}

export function userWith(store: Store, email: string): User | undefined {
  return store.first<User>("SELECT * FROM users WHERE email = ?", email);
}

/** Passes on what a query found or changed, and answers 404 if that was nothing. */
export function found<Result>(result: Result | undefined, what: string): Result {
  if (!result) throw new ApiError(404, `There is no such ${what}.`);
  return result;
}
