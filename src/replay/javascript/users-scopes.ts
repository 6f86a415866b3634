/** Finds the variables that the user's functions close over: those at the top of a module, exported or not, and a factory's. */
import { types } from "./builtins.js";
import { closureOf, type Entry } from "./inspector.js";

/** How far inside a variable's value a function is looked for. */
const DEEPEST = 4;

const isFunction = (value: unknown): value is object => typeof value === "function";
const canEnter = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !types.isProxy(value) && !ArrayBuffer.isView(value);

/** What an object holds, without running any getter. */
function membersOf(value: object): unknown[] {
  const properties = Object.values(Object.getOwnPropertyDescriptors(value)).map((each) => each.get ?? each.value);
  return types.isMap(value) ? [...properties, ...Map.prototype.values.call(value)] : properties;
}

const classOf = (value: object): unknown => Object.getPrototypeOf(value)?.constructor;

/** The inspector gives a copy of a scope, so two are told apart only by what they hold. */
const holdTheSame = (one: Entry[], other: Entry[]) =>
  one.length === other.length &&
  one.every(([name, value], at) => name === other[at]?.[0] && Object.is(value, other[at]?.[1]));

/** A scope is found through any of the user's functions that the roots lead to, directly or through other scopes. */
export class UsersScopes {
  private readonly seen = new Set<unknown>();
  /** What each scope held when it was found, by the script that it is in. */
  private readonly known = new Map<string, Entry[][]>();
  /** Each scope as a function that closes over it, and its place among that function's scopes. */
  private readonly handles: { closure: object; at: number }[] = [];
  private readonly libraries = new Set<unknown>();

  constructor(
    roots: unknown[],
    private readonly sources: string[],
  ) {
    for (const root of roots) this.search(root, 0);
  }

  /** The variables with their present values. Those of an imported module come before those of its importer. */
  variables(): Entry[] {
    const all = this.handles.flatMap(({ closure, at }) => closureOf(closure).scopes[at] ?? []);
    return all.filter(([, value]) => !this.libraries.has(value));
  }

  isUsersInstance(value: unknown): boolean {
    return canEnter(value) && this.isUsers(classOf(value));
  }

  isUsersClass(value: unknown): boolean {
    return this.isUsers(value) && /^class\b/.test(Function.prototype.toString.call(value));
  }

  private isUsers(value: unknown): boolean {
    if (!isFunction(value)) return false;
    const code = Function.prototype.toString.call(value);
    return this.sources.some((source) => source.includes(code));
  }

  /** Whether it has functions, none of them the user's, as an imported package does. Its data is not the tools' state. */
  private isLibrary(value: unknown): boolean {
    const functions = canEnter(value) && !this.isUsersInstance(value) ? membersOf(value).filter(isFunction) : [];
    return functions.length > 0 && !functions.some((each) => this.isUsers(each));
  }

  private addScopesOf(closure: object): void {
    const { script, scopes } = closureOf(closure);
    const known = this.known.get(script) ?? [];
    this.known.set(script, known);
    for (const [at, scope] of scopes.entries()) {
      if (known.some((other) => holdTheSame(scope, other))) continue;
      known.push(scope);
      for (const [, value] of scope) {
        if (this.isLibrary(value)) this.libraries.add(value);
        this.search(value, 0);
      }
      if (scope.some(([, value]) => !isFunction(value) || this.isUsersClass(value))) this.handles.push({ closure, at });
    }
  }

  private search(value: unknown, depth: number): void {
    if (depth > DEEPEST || this.seen.has(value) || !(isFunction(value) || canEnter(value))) return;
    this.seen.add(value);
    if (this.isUsers(value)) this.addScopesOf(value);
    else if (canEnter(value))
      for (const member of [classOf(value), ...membersOf(value)]) this.search(member, depth + 1);
  }
}
