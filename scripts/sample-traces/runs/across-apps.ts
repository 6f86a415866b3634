import { DONE, type Family, logIn, logInAloud, run } from "./cells.js";
import { OPEN_PLAYLIST } from "./music.js";
import { pay } from "./payments.js";
import { FIND_MAIL } from "./phone-and-mail.js";

const text = (body: string) => `contact = apis.phone.search_contacts({ ...phone, query: "{role}" })[0];
print(apis.phone.send_text({ ...phone, number: contact.number, body: "${body}" }));`;
const readBill = (index: number) => `bill = messages.filter((each) => each.subject === "Bill").at(${index});
cents = Number(apis.mail.read_message({ ...mail, message_id: bill.id }).body.match(/\\d+/)[0]);
print(cents);`;
const mailTitles = (titles: string) =>
  `print(apis.mail.send_message({ ...mail, to: "{role}@town.invalid", subject: "{title}", body: ${titles}.join() }));`;
const TITLES = "songs.map((song) => song.title)";

const askForCode = (app: string) => `print(apis.${app}.send_password_reset_code({ email: profile.email }));`;
const CODE_FROM_MAIL = `latest = apis.mail.show_inbox(mail).at(-1);
code = apis.mail.read_message({ ...mail, message_id: latest.id }).body.match(/\\d+/)[0];`;
const CODE_FROM_TEXT = 'code = apis.phone.search_texts({ ...phone, word: "reset" }).at(-1).body.match(/\\d+/)[0];';
const reset = (app: string, code: string) =>
  `print(apis.${app}.reset_password({ email: profile.email, code: ${code}, password: "{password}" }));`;

export const ACROSS_APPS: Record<string, Family> = {
  "pay-and-text": {
    instruction: 'Send my {role} {cents} cents, and text them "Paid".',
    runs: [
      run(
        { role: "roommate", cents: 700 },
        logInAloud("payments"),
        pay("{cents}"),
        logInAloud("phone"),
        text("Paid"),
        DONE,
      ),
      run(
        { role: "neighbor", cents: 400 },
        logInAloud("payments"),
        pay("{cents}"),
        logInAloud("phone"),
        text("Sent"),
        DONE,
      ),
      run(
        { role: "coworker", cents: 1000 },
        `${logInAloud("payments")}\n${logInAloud("phone")}`,
        pay("{cents}"),
        text("Paid"),
        DONE,
      ),
    ],
  },
  "pay-mailed-bill": {
    instruction: "Pay the latest bill that my {role} mailed.",
    runs: [
      run({ role: "coach" }, logInAloud("mail"), FIND_MAIL, readBill(-1), logInAloud("payments"), pay("cents"), DONE),
      run({ role: "landlord" }, logInAloud("mail"), FIND_MAIL, readBill(0), logInAloud("payments"), pay("cents"), DONE),
      run(
        { role: "coworker" },
        logInAloud("mail"),
        FIND_MAIL,
        readBill(-1),
        logInAloud("payments"),
        pay("bill.cents"),
        DONE,
      ),
    ],
  },
  "mail-playlist": {
    instruction: "Mail my {role} the song titles of my playlist {title}, joined by commas, under that subject.",
    runs: [
      run(
        { role: "roommate", title: "Evening" },
        logInAloud("music"),
        OPEN_PLAYLIST,
        logInAloud("mail"),
        mailTitles(TITLES),
        DONE,
      ),
      run(
        { role: "coach", title: "Workout" },
        logInAloud("music"),
        OPEN_PLAYLIST,
        logInAloud("mail"),
        mailTitles("songs"),
        DONE,
      ),
      run(
        { role: "coworker", title: "Commute" },
        logInAloud("music"),
        OPEN_PLAYLIST,
        logInAloud("mail"),
        mailTitles(TITLES),
      ),
    ],
  },
  "recover-music": {
    instruction: "Reset my music password to {password}.",
    runs: [
      run(
        { password: "quiet-river" },
        logInAloud("mail"),
        askForCode("music"),
        CODE_FROM_MAIL,
        reset("music", "code"),
        DONE,
      ),
      run({ password: "green-door" }, logInAloud("mail"), askForCode("music"), reset("music", '"000000"'), DONE),
      run(
        { password: "tall-fence" },
        logIn("mail"),
        askForCode("music"),
        `${CODE_FROM_MAIL}\nprint(code);`,
        reset("music", "code"),
        DONE,
      ),
    ],
  },
  "recover-payments": {
    instruction: "Reset my payments password to {password}.",
    runs: [
      run(
        { password: "warm-bread" },
        logInAloud("phone"),
        askForCode("payments"),
        CODE_FROM_TEXT,
        reset("payments", "code"),
        DONE,
      ),
      run(
        { password: "late-train" },
        logInAloud("phone"),
        askForCode("payments"),
        CODE_FROM_TEXT,
        reset("payments", "Number(code)"),
        DONE,
      ),
      run(
        { password: "open-field" },
        logIn("phone"),
        askForCode("payments"),
        CODE_FROM_TEXT,
        reset("music", "code"),
        DONE,
      ),
    ],
  },
};
