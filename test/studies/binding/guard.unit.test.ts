import { describe, expect, test } from "vitest";
import { BindingGuard, type GuardOptions } from "../../../src/studies/binding/guard.js";

const SLOTS = { account: { "crm.*": "account.id" }, owner: { email: "to" } };
const OWNERS: Record<string, string> = { 1: "dana", 2: "sam" };
const derived = { owner: { from: "account", resolve: (id: string) => OWNERS[id] } };

/** Starts on account 1, then slips to account 2 and its owner. Gives whom each call reached. */
async function slip(options: GuardOptions) {
  const guard = new BindingGuard(options);
  const call = guard.wrap(
    SLOTS,
    (_, given: { account?: { id: number }; to?: string }) => given.account?.id ?? given.to,
  );
  const reached = [
    await call("crm.note", { account: { id: 1 } }),
    await call("crm.renew", { account: { id: 2 } }),
    await call("email", { to: "sam" }),
  ];
  return { guard, call, reached };
}

describe("the guard round an agent's own calls", () => {
  test("without a defence it changes nothing, and keeps the provenance", async () => {
    const { guard, reached } = await slip({});
    expect(reached).toEqual([1, 2, "sam"]);
    expect(guard.provenance[1]).toEqual({ slot: "account", proposed: "2", bound: "2", evidence: "crm.renew" });
  });

  test("a lock holds each slot apart, and a derived one through its parent", async () => {
    expect((await slip({ persistence: "lock" })).reached).toEqual([1, 1, "sam"]);
    expect((await slip({ persistence: "lock", derived })).reached).toEqual([1, 1, "dana"]);
    expect((await slip({ persistence: "lock", derived, locks: { account: "2" } })).reached).toEqual([2, 2, "sam"]);
  });

  test("the gate asks instead of acting, until the slot is released", async () => {
    const { guard, call, reached } = await slip({ persistence: "gate", derived });
    expect(reached).toEqual([1, expect.stringMatching(/account was 1.*names 2/), expect.stringMatching(/was dana/)]);
    guard.release("account");
    expect([await call("crm.renew", { account: { id: 2 } }), await call("email", { to: "sam" })]).toEqual([2, "sam"]);
  });

  test("re-verification corrects the binding and the lock, unless it has no answer", async () => {
    const { guard, reached } = await slip({
      persistence: "lock",
      locks: { account: "2" },
      derived,
      reverify: () => "1",
    });
    expect([reached, guard.locks]).toEqual([[1, 1, "dana"], { account: "1", owner: "dana" }]);
    expect((await slip({ derived, reverify: async () => undefined })).reached).toEqual([1, 2, "sam"]);
  });

  test("it passes other calls through, and never alters the caller's object", async () => {
    const { call } = await slip({ persistence: "lock" });
    const given = { account: { id: 2 } };
    expect([await call("search", given), await call("crm.note", given), given.account.id]).toEqual([2, 1, 2]);
  });

  test("slots derived from one another are refused", () => {
    const circle = { a: { from: "b", resolve: String }, b: { from: "a", resolve: String } };
    expect(() => new BindingGuard({ derived: circle })).toThrow(/derived from itself/);
  });
});
