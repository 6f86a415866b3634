import { accounts, byMail, numberOf } from "./accounts.js";
import { ApiError, type App, found, userApi } from "./api.js";

export const phone: App = {
  ...accounts(byMail),

  search_contacts: userApi({ query: "text?" }, ({ query = "" }, { store, user }) =>
    store.all("SELECT id, name, number FROM contacts WHERE user_id = ? AND instr(name, ?) ORDER BY id", user.id, query),
  ),

  add_contact: userApi({ name: "text", number: "text" }, ({ name, number }, { store, user }) => ({
    contact_id: store.insert("contacts", { user_id: user.id, name, number }),
  })),

  delete_contact: userApi({ contact_id: "integer" }, ({ contact_id }, { store, user }) => {
    found(store.run("DELETE FROM contacts WHERE id = ? AND user_id = ?", contact_id, user.id), "contact");
    return { message: "The contact was deleted." };
  }),

  send_text: userApi({ number: "text", body: "text" }, ({ number, body }, { store, user, now }) => ({
    text_id: store.insert("texts", { sender: numberOf(store, user.email), recipient: number, body, sent_at: now }),
  })),

  search_texts: userApi({ word: "text" }, ({ word }, { store, user }) => {
    if (!/^\w+$/.test(word)) throw new ApiError(422, "Search for a single word.");
    return store.all(
      `SELECT * FROM texts WHERE ? IN (sender, recipient) AND id IN (SELECT rowid FROM texts_search(?)) ORDER BY id`,
      numberOf(store, user.email),
      `"${word}"`,
    );
  }),

  show_alarms: userApi({}, (_, { store, user }) =>
    store.all("SELECT id, label, time FROM alarms WHERE user_id = ? ORDER BY id", user.id),
  ),

  move_alarm: userApi({ alarm_id: "integer", time: "text" }, ({ alarm_id, time }, { store, user }) => {
    if (!/^([01]\d|2[0-3]):[0-5]\d$/.test(time)) throw new ApiError(422, "Give the time as HH:MM.");
    found(store.run("UPDATE alarms SET time = ? WHERE id = ? AND user_id = ?", time, alarm_id, user.id), "alarm");
    return { message: "The alarm was moved." };
  }),
};
