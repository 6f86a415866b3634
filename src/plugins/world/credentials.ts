import { createHmac } from "node:crypto";
import type { Variant } from "./options.js";
import type { AppName } from "./store.js";

/** Public on purpose: the tokens guard nothing but made-up rows. */
export const SIGNING_KEY = "the built-in world of samerun signs with this";

const SHORTEST_LIFE = 600;
const LONGEST_LIFE = 1800;

interface Claims {
  aud: AppName;
  sub: string;
  exp: number;
  jti?: string;
}

/** Tokens and reset codes. What it remembers lies outside every database, so no check of rows can see it. */
export class Credentials {
  readonly #issued: Claims[] = [];
  readonly #loggedOut = new Set<string>();
  #codesSent = 0;

  /** @param now In seconds since the epoch. */
  constructor(
    private readonly variant: Variant,
    private readonly now: number,
  ) {}

  /** With time frozen, two drawn tokens of one user are the same text whenever the draw is the same. */
  logIn(app: AppName, email: string): string {
    const claims: Claims = { aud: app, sub: email, exp: this.now + SHORTEST_LIFE };
    if (this.variant.tokens === "unique") claims.jti = String(this.#issued.length + 1);
    else claims.exp += Math.floor(Math.random() * (LONGEST_LIFE - SHORTEST_LIFE));
    this.#issued.push(claims);
    return sign(claims);
  }

  logOut(token: string): void {
    this.#loggedOut.add(token);
  }

  /** The address of the user whom a valid token stands for. */
  holderOf(app: AppName, token: string): string | undefined {
    if (this.#loggedOut.has(token)) return undefined;
    try {
      const claims = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()) as Claims;
      return sign(claims) === token && claims.aud === app && claims.exp > this.now ? claims.sub : undefined;
    } catch {
      return undefined;
    }
  }

  newResetCode(): string {
    const number = this.variant.resetCodes === "counter" ? ++this.#codesSent : Math.floor(Math.random() * 1_000_000);
    return String(number).padStart(6, "0");
  }

  /** The first and the last token of an app's first user, and a valid one that no login can give. */
  ofRepeatedLogins(app: string): { shared: string; current: string; distinct: string } | undefined {
    const logins = this.#issued.filter((claims) => claims.aud === app);
    const [first, ...later] = logins.filter((claims) => claims.sub === logins[0]?.sub);
    const last = later.at(-1);
    if (!first || !last) return undefined;
    return { shared: sign(first), current: sign(last), distinct: sign({ ...first, exp: this.now + LONGEST_LIFE }) };
  }
}

function sign(claims: Claims): string {
  const parts = [{ alg: "HS256", typ: "JWT" }, claims].map((part) => Buffer.from(JSON.stringify(part)));
  const body = parts.map((part) => part.toString("base64url")).join(".");
  return `${body}.${createHmac("sha256", SIGNING_KEY).update(body).digest("base64url")}`;
}
