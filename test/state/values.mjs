/** State as people write it. LEAVES hide a number, WRAPPERS hide any value, and ORDINARY hides nothing. */
import { EventEmitter } from "node:events";

const hide = (target, key, value) => Object.defineProperty(target, key, { value });
const tagged = (make) => (tag) => Object.assign(make(), { tag });

class Line {
  price = 2;
  get total() {
    return this.price * 2;
  }
  get kind() {
    return "line";
  }
}

class Secret {
  #value;
  constructor(value) {
    this.#value = value;
  }
  get value() {
    return this.#value;
  }
}

class Tactful extends Secret {
  toJSON() {
    return { name: "a" };
  }
}

class Frank extends Secret {
  toJSON() {
    return { value: this.value };
  }
}

// A #private field, as compilers write it for older targets.
const compiledField = new WeakMap();
class Compiled {
  constructor(value) {
    compiledField.set(this, value);
  }
}

class FrankCompiled extends Compiled {
  toJSON() {
    return { value: compiledField.get(this) };
  }
}

const sideTable = new Map();
class LookedUp {
  constructor(value) {
    sideTable.set(this, value);
  }
  get value() {
    return sideTable.get(this);
  }
}

const withPrivateField = (Base) => {
  class Derived extends Base {
    #value;
    keep(value) {
      this.#value = value;
      return this.#value === value && this;
    }
  }
  return (value) => new Derived(...(Base === Date ? [0] : [])).keep(value);
};

function Legacy() {
  this.a = 1;
}
Legacy.prototype = { describe() {} };

export const WRAPPERS = {
  array: (x) => [1, x],
  object: (x) => ({ a: x }),
  map: (x) => new Map([[1, x]]),
  set: (x) => new Set([[x]]),
  "non-enumerable": (x) => hide({}, "id", x),
  "non-enumerable on an instance": (x) => hide(new Line(), "id", x),
  "non-enumerable on an array": (x) => hide([], "id", x),
  inherited: (x) => Object.create({ id: x }),
  shadowed: (x) => Object.assign(Object.create({ id: x }), { id: 0 }),
  symbol: (x) => ({ [Symbol("id")]: x }),
  "non-enumerable symbol": (x) => hide({}, Symbol("id"), x),
  "symbol on an array": (x) => Object.assign([], { [Symbol("id")]: x }),
  "own getter": (x) => Object.defineProperty({}, "id", { get: () => x }),
  "getter over a closure": (x) =>
    new (class Closed {
      get id() {
        return x;
      }
    })(),
  "getter over a side table": (x) => new LookedUp(x),
  "private field": (x) => new Secret(x),
  "left out of toJSON": (x) => new Tactful(x),
  "compiled private field": (x) => new Compiled(x),
  "private field of a Map": withPrivateField(Map),
  "private field of a Date": withPrivateField(Date),
  "private field of an Error": withPrivateField(Error),
  "proxy that watches writes": (x) => new Proxy({ a: x }, { set: Reflect.set }),
  "error cause": (x) => new Error("a", { cause: x }),
  "on an array": tagged(() => [1]),
  "on a Map": tagged(() => new Map()),
  "on a Date": tagged(() => new Date(0)),
  "on an Error": tagged(() => new Error("a")),
  "on a Buffer": tagged(() => Buffer.alloc(2)),
  "on a long typed array": tagged(() => new Uint8Array(1100)),
  "on a boxed number": tagged(() => Object(1)),
};

export const LEAVES = {
  number: (n) => n,
  bigint: (n) => 2n ** 64n + BigInt(n),
  "sign of zero": (n) => [0, -0][n % 2],
  hole: (n) => [new Array(1), [undefined]][n % 2],
  "sparse length": (n) => new Array(n),
  "regexp position": (n) => Object.assign(/a/g, { lastIndex: n }),
  "date behind toJSON": (n) =>
    new (class Day extends Date {
      toJSON() {
        return "a day";
      }
    })(n),
  "map behind an iterator": (n) =>
    new (class Quiet extends Map {
      *[Symbol.iterator]() {}
    })([[1, n]]),
  url: (n) => new URL(`x:${n}`),
};

export const ORDINARY = {
  plain: [null, undefined, 25, -0, Number.NaN, 7n, "é", [1, [2]], new Array(1), { $set: 1 }, Object.create(null)],
  builtIns: [new Date(0), /a/g, new Set([1]), new Map([[1, 2]]), Object(1), Object("ab"), new URL("x:a")],
  bytes: [Buffer.from("a"), new Float64Array(1100), new ArrayBuffer(1), new DataView(new ArrayBuffer(1))],
  errors: [new Error("a"), Object.assign(new TypeError("a", { cause: 1 }), { code: 1 })],
  extended: [Object.assign([1], { a: 1 }), { [Symbol("a")]: 1 }, /a/.exec("a"), new Proxy([1], {})],
  instances: [new Line(), new Legacy(), new (class Cart extends Array {})(), new (class Bus extends EventEmitter {})()],
  toJSON: [new Frank(1), new Frank(new Date(0)), new Frank([{ a: 1 }]), new FrankCompiled(1)],
};

export const REFUSED = {
  function: () => hide({}, "next", () => 1),
  Proxy: () => new Proxy({}, { get: () => 1 }),
  WeakMap: () => new WeakMap(),
  Promise: () => Promise.resolve(),
};
