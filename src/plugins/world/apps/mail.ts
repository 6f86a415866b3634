import { accounts, byText } from "./accounts.js";
import { type App, found, userApi, userWith } from "./api.js";

export const mail: App = {
  ...accounts(byText),

  show_inbox: userApi({ sender: "text?" }, ({ sender = "" }, { store, user }) =>
    store.all(
      "SELECT id, sender, subject, sent_at, is_read FROM messages WHERE recipient = ? AND instr(sender, ?) ORDER BY id",
      user.email,
      sender,
    ),
  ),

  read_message: userApi({ message_id: "integer" }, ({ message_id }, { store, user }) => {
    const sql = "UPDATE messages SET is_read = 1 WHERE id = ? AND recipient = ? RETURNING sender, subject, body";
    return found(store.first(sql, message_id, user.email), "message");
  }),

  send_message: userApi({ to: "text", subject: "text", body: "text" }, ({ to, subject, body }, context) => {
    const { store, user, now } = context;
    found(userWith(store, to), "address");
    return { message_id: store.insert("messages", { sender: user.email, recipient: to, subject, body, sent_at: now }) };
  }),

  delete_message: userApi({ message_id: "integer" }, ({ message_id }, { store, user }) => {
    found(store.run("DELETE FROM messages WHERE id = ? AND recipient = ?", message_id, user.email), "message");
    return { message: "The message was deleted." };
  }),
};
