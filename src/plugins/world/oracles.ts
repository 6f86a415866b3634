/** The named tests of each kind of task. */
import type { Task } from "./options.js";
import type { AppName, Store } from "./store.js";

/** Asking for a store is what rebinds it when the oracle runs in process, so the order of the reads matters there. */
export interface Stores {
  end(app: AppName): Store;
  start(app: AppName): Store;
}

type Tests = Record<string, boolean>;
type Oracle = (parameters: Task["parameters"], stores: Stores) => Tests;
type Value = string | number | undefined;

const OWNER = "owner@town.invalid";
const addressOf = (role: Value) => `${role}@town.invalid`;
const SONGS_OF =
  "SELECT song_id FROM playlist_songs JOIN playlists ON id = playlist_id WHERE user_id = 1 AND title = ?";

function answers({ end }: Stores, app: AppName, sql: string, ...values: Value[]): Tests {
  const answer = end("supervisor").values("SELECT answer FROM completions");
  return { "the answer is right": answer === end(app).values(sql, ...values) };
}

function paid({ end, start }: Stores, role: Value, cents: Value): Tests {
  const gain = (email: string) => {
    const balance = (store: Store) => Number(store.values("SELECT cents FROM users WHERE email = ?", email));
    return balance(end("payments")) - balance(start("payments"));
  };
  return {
    "the payee received the amount": gain(addressOf(role)) === Number(cents),
    "the owner paid no more than that": gain(OWNER) >= -Number(cents),
  };
}

function texted({ end }: Stores, role: Value, body: Value): Tests {
  const sql = "SELECT email FROM texts JOIN users ON number = recipient WHERE body = ?";
  return { "the text reached its recipient once": end("phone").values(sql, body) === addressOf(role) };
}

function mailed({ end }: Stores, role: Value, subject: Value, body: Value): Tests {
  const sent = end("mail").all("SELECT * FROM messages WHERE sender = ? AND subject = ?", OWNER, subject);
  return {
    "one message went to the recipient": sent.length === 1 && sent[0]?.recipient === addressOf(role),
    "its body is right": sent[0]?.body === body,
  };
}

function recovered(app: AppName): Oracle {
  return ({ password }, { end }) => {
    const owner = end(app).first("SELECT * FROM users WHERE email = ?", OWNER);
    return { "the password is the new one": owner?.password === password, "no code is left": !owner?.reset_code };
  };
}

/** The rows that a query finds at the end are those that it found at the start. */
function kept({ end, start }: Stores, app: AppName, sql: string, ...values: Value[]): boolean {
  return end(app).values(sql, ...values) === start(app).values(sql, ...values);
}

export const ORACLES: ReadonlyMap<string, Oracle> = new Map(
  Object.entries<Oracle>({
    "text-contact": ({ role, body }, stores) => texted(stores, role, body),
    "add-contact": ({ name, number }, { end }) => ({
      "the contact is saved once": end("phone").values("SELECT number FROM contacts WHERE name = ?", name) === number,
    }),
    "delete-contact": ({ name }, stores) => ({
      "the contact is gone": !stores.end("phone").first("SELECT id FROM contacts WHERE name = ?", name),
      "the others are kept": kept(stores, "phone", "SELECT id FROM contacts WHERE name <> ?", name),
    }),
    "move-alarm": ({ label, time }, { end }) => ({
      "the alarm has the new time":
        end("phone").values("SELECT time FROM alarms WHERE user_id = 1 AND label = ?", label) === time,
    }),
    "count-texts": ({ word }, stores) =>
      answers(stores, "phone", "SELECT count(*) FROM texts WHERE recipient = '555-0101' AND body LIKE ?", `%${word}%`),
    "send-mail": ({ role, subject, body }, stores) => mailed(stores, role, subject, body),
    "read-mail": ({ role }, { end }) => ({
      "none is unread": !end("mail").first(
        "SELECT id FROM messages WHERE sender = ? AND recipient = ? AND NOT is_read",
        addressOf(role),
        OWNER,
      ),
    }),
    "delete-mail": ({ role }, stores) => {
      const from = "(sender = ? AND recipient = ?)";
      return {
        "the messages are gone": !stores
          .end("mail")
          .first(`SELECT id FROM messages WHERE ${from}`, addressOf(role), OWNER),
        "the others are kept": kept(
          stores,
          "mail",
          `SELECT id FROM messages WHERE NOT ${from}`,
          addressOf(role),
          OWNER,
        ),
      };
    },
    "genre-playlist": ({ genre }, { end }) => ({
      "the playlist holds the genre's songs":
        end("music").values(SONGS_OF, genre) === end("music").values("SELECT id FROM songs WHERE genre = ?", genre),
    }),
    "like-artist": ({ artist }, { end }) => ({
      "every song is liked": !end("music").first(
        "SELECT id FROM songs WHERE artist = ? EXCEPT SELECT song_id FROM likes WHERE user_id = 1",
        artist,
      ),
    }),
    "trim-playlist": ({ title, seconds }, { end, start }) => {
      const short = `${SONGS_OF} AND song_id IN (SELECT id FROM songs WHERE seconds <= ?)`;
      const expected = start("music").values(short, title, seconds);
      return { "exactly the short songs are left": end("music").values(SONGS_OF, title) === expected };
    },
    "copy-playlist": ({ title }, { end }) => ({
      "the copy holds the same songs":
        end("music").values(SONGS_OF, `${title} copy`) === end("music").values(SONGS_OF, title),
    }),
    "timed-playlist": ({ seconds }, { end }) => ({
      "the playlist has the exact length":
        end("music").values(`SELECT sum(seconds) FROM songs WHERE id IN (${SONGS_OF})`, "Timed") === String(seconds),
    }),
    "longest-song": ({ genre }, stores) =>
      answers(stores, "music", "SELECT title FROM songs WHERE genre = ? ORDER BY seconds DESC LIMIT 1", genre),
    pay: ({ role, cents }, stores) => paid(stores, role, cents),
    "pay-requests": ({ role }, stores) => {
      const owed = stores.start("payments").values("SELECT sum(cents) FROM requests WHERE payee = ?", addressOf(role));
      return paid(stores, role, owed);
    },
    "total-paid": ({ role }, stores) =>
      answers(stores, "payments", "SELECT sum(cents) FROM transfers WHERE payee = ?", addressOf(role)),
    "split-bill": ({ role, cents }, { end }) => ({
      "half was requested":
        end("payments").values("SELECT cents * 2 FROM requests WHERE payer = ?", addressOf(role)) === String(cents),
    }),
    "pay-and-text": ({ role, cents }, stores) => ({ ...paid(stores, role, cents), ...texted(stores, role, "Paid") }),
    "pay-mailed-bill": ({ role }, stores) => {
      const sql = "SELECT body FROM messages WHERE sender = ? AND subject = 'Bill' ORDER BY id DESC LIMIT 1";
      return paid(stores, role, /\d+/.exec(stores.end("mail").values(sql, addressOf(role)))?.[0]);
    },
    "mail-playlist": ({ role, title }, stores) => {
      const titles = stores.end("music").values(`SELECT title FROM songs WHERE id IN (${SONGS_OF}) ORDER BY id`, title);
      return mailed(stores, role, title, titles);
    },
    "recover-music": recovered("music"),
    "recover-payments": recovered("payments"),
  }),
);

export function judge(task: Task, stores: Stores): { success: boolean; tests: Tests } | { unknown: string } {
  const oracle = ORACLES.get(task.kind ?? "");
  if (!oracle) return { unknown: task.kind ? `no task is of the kind ${task.kind}` : "the task names no kind" };
  const completed = stores.end("supervisor").first("SELECT * FROM completions") !== undefined;
  const tests = { "the task is marked complete": completed, ...oracle(task.parameters, stores) };
  return { success: Object.values(tests).every(Boolean), tests };
}
