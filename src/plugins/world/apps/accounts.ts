import { ApiError, type App, api, type Context, found, userApi, userWith } from "./api.js";

/** The APIs that every app with users has. `deliver` carries a reset code to its user through another app. */
export function accounts(deliver: (context: Context, email: string, body: string) => void): App {
  return {
    login: api({ email: "text", password: "text" }, ({ email, password }, { app, store, credentials }) => {
      if (userWith(store, email)?.password !== password) throw new ApiError(401, "Wrong address or password.");
      return { access_token: credentials.logIn(app, email) };
    }),

    logout: userApi({}, (_, { credentials, token }) => {
      credentials.logOut(token);
      return { message: "Logged out." };
    }),

    show_account: userApi({}, (_, { user: { password: _password, reset_code: _code, ...shown } }) => shown),

    send_password_reset_code: api({ email: "text" }, ({ email }, context) => {
      const user = found(userWith(context.store, email), "account");
      const code = context.credentials.newResetCode();
      context.store.run("UPDATE users SET reset_code = ? WHERE id = ?", code, user.id);
      deliver(context, email, `Your ${context.app} reset code is ${code}.`);
      return { message: "A reset code was sent." };
    }),

    reset_password: api({ email: "text", code: "text", password: "text" }, ({ email, code, password }, { store }) => {
      const sql = "UPDATE users SET password = ?, reset_code = NULL WHERE email = ? AND reset_code = ?";
      if (!store.run(sql, password, email, code)) throw new ApiError(403, "Wrong address or reset code.");
      return { message: "The password was changed." };
    }),
  };
}

export function byMail({ app, storeOf, now }: Context, email: string, body: string): void {
  const message = { sender: `${app}@apps.invalid`, recipient: email, subject: "Reset code", body, sent_at: now };
  storeOf("mail").insert("messages", message);
}

export function byText({ app, storeOf, now }: Context, email: string, body: string): void {
  const phone = storeOf("phone");
  phone.insert("texts", { sender: app, recipient: numberOf(phone, email), body, sent_at: now });
}

export function numberOf(phone: Context["store"], email: string): string {
  return phone.values("SELECT number FROM users WHERE email = ?", email);
}
