/** The world's five apps, and the catalog of their APIs. */

import { APP_NAMES, type AppName, type Store } from "../store.js";
import { accounts, byMail, byText, numberOf } from "./accounts.js";
import { type Api, ApiError, type App, api, type Context, found, type User, userApi, userWith } from "./api.js";

const mail: App = {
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

function requirePlaylist(store: Store, user: User, id: number): void {
  found(store.first("SELECT id FROM playlists WHERE id = ? AND user_id = ?", id, user.id), "playlist");
}

function requireSong(store: Store, id: number): void {
  found(store.first("SELECT id FROM songs WHERE id = ?", id), "song");
}

const ENTRY = { playlist_id: "integer", song_id: "integer" } as const;

const music: App = {
  ...accounts(byMail),

  search_songs: api({ query: "text?" }, ({ query = "" }, { store }) =>
    store.all("SELECT * FROM songs WHERE instr(concat_ws(' ', title, artist, genre), ?) ORDER BY id", query),
  ),

  like_song: userApi({ song_id: "integer" }, ({ song_id }, { store, user }) => {
    requireSong(store, song_id);
    const added = store.run("INSERT OR IGNORE INTO likes VALUES (?, ?)", user.id, song_id);
    if (!added) throw new ApiError(409, "You already like this song.");
    return { message: "The song was liked." };
  }),

  show_playlists: userApi({}, (_, { store, user }) =>
    store.all("SELECT id, title FROM playlists WHERE user_id = ? ORDER BY id", user.id),
  ),

  show_playlist: userApi({ playlist_id: "integer" }, ({ playlist_id }, { store, user }) => {
    requirePlaylist(store, user, playlist_id);
    const sql = "SELECT songs.* FROM playlist_songs JOIN songs ON id = song_id WHERE playlist_id = ? ORDER BY id";
    return store.all(sql, playlist_id);
  }),

  create_playlist: userApi({ title: "text" }, ({ title }, { store, user }) => ({
    playlist_id: store.insert("playlists", { user_id: user.id, title }),
  })),

  add_song: userApi(ENTRY, ({ playlist_id, song_id }, { store, user }) => {
    requirePlaylist(store, user, playlist_id);
    requireSong(store, song_id);
    store.run("INSERT OR IGNORE INTO playlist_songs VALUES (?, ?)", playlist_id, song_id);
    return { message: "The song was added." };
  }),

  remove_song: userApi(ENTRY, ({ playlist_id, song_id }, { store, user }) => {
    requirePlaylist(store, user, playlist_id);
    found(store.run("DELETE FROM playlist_songs WHERE playlist_id = ? AND song_id = ?", playlist_id, song_id), "song");
    return { message: "The song was removed." };
  }),
};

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

const payments: App = {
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

const phone: App = {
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

/** The agent's link to the person whom it works for. */
const supervisor: App = {
  show_task: api({}, (_, { instruction }) => instruction),

  show_profile: api({}, (_, { store }) => store.first("SELECT * FROM profile")),

  show_passwords: api({}, (_, { store }) =>
    Object.fromEntries(store.all("SELECT * FROM passwords").map((row) => [row.app, row.password])),
  ),

  show_apis: api({}, () => [...CATALOG].map(([tool, { api }]) => `${tool}(${Object.keys(api.parameters).join(", ")})`)),

  complete_task: api({ answer: "text?" }, ({ answer }, { store, now }) => {
    store.insert("completions", { answer: answer ?? null, completed_at: now });
    return { message: "The task is marked complete." };
  }),
};

const APPS: Record<AppName, App> = { mail, music, payments, phone, supervisor };

/** Every API, by its name as a tool, such as `music.login`. */
export const CATALOG: ReadonlyMap<string, { app: AppName; api: Api }> = new Map(
  APP_NAMES.flatMap((app) => Object.entries(APPS[app]).map(([name, api]) => [`${app}.${name}`, { app, api }])),
);
