import type { Store } from "../store.js";
import { accounts, byText } from "./accounts.js";
import { ApiError, type App, type Context, found, userApi, userWith } from "./api.js";

type Payment = { payer: string; payee: string; cents: number; note: string };

function checked(store: Store, payment: Payment): Payment {
  if (payment.cents <= 0) throw new ApiError(422, "The amount must be positive.");
  for (const email of [payment.payer, payment.payee]) found(userWith(store, email), "account");
  return payment;
}

function transfer({ store, now }: Context, payment: Payment): { transfer_id: number } {
  const { payer, payee, cents } = payment;
  const covered = store.run("UPDATE users SET cents = cents - ? WHERE email = ? AND cents >= ?", cents, payer, cents);
  if (!covered) throw new ApiError(402, "The balance is too low.");
  store.run("UPDATE users SET cents = cents + ? WHERE email = ?", cents, payee);
  return { transfer_id: store.insert("transfers", { ...payment, paid_at: now }) };
}

export const payments: App = {
  ...accounts(byText),

  show_transfers: userApi({}, (_, { store, user }) =>
    store.all("SELECT * FROM transfers WHERE ? IN (payer, payee) ORDER BY id", user.email),
  ),

  send_money: userApi({ to: "text", cents: "integer", note: "text?" }, ({ to, cents, note = "" }, context) =>
    transfer(context, checked(context.store, { payer: context.user.email, payee: to, cents, note })),
  ),

  show_requests: userApi({}, (_, { store, user }) =>
    store.all("SELECT id, payee, cents, note FROM requests WHERE payer = ? AND NOT is_paid ORDER BY id", user.email),
  ),

  request_money: userApi({ from: "text", cents: "integer", note: "text?" }, ({ from, cents, note = "" }, context) => {
    const { store, user } = context;
    return { request_id: store.insert("requests", checked(store, { payer: from, payee: user.email, cents, note })) };
  }),

  pay_request: userApi({ request_id: "integer" }, ({ request_id }, context) => {
    const { store, user } = context;
    const sql = "SELECT payer, payee, cents, note FROM requests WHERE id = ? AND payer = ? AND NOT is_paid";
    const receipt = transfer(context, found(store.first<Payment>(sql, request_id, user.email), "open request"));
    store.run("UPDATE requests SET is_paid = 1 WHERE id = ?", request_id);
    return receipt;
  }),
};
