import { answer, DONE, type Family, logIn, logInAloud, run, withOlderRenderer } from "./cells.js";

const findContacts = (query: string) =>
  `contacts = apis.phone.search_contacts({ ...phone, query: "${query}" });\nprint(contacts);`;
const text = (contact: string) =>
  `print(apis.phone.send_text({ ...phone, number: ${contact}.number, body: "{body}" }));`;
const ADD_CONTACT = 'print(apis.phone.add_contact({ ...phone, name: "{name}", number: "{number}" }));';
const DELETE_CONTACTS =
  "for (const { id } of contacts) print(apis.phone.delete_contact({ ...phone, contact_id: id }));";
const FIND_ALARM = 'alarm = apis.phone.show_alarms(phone).find((each) => each.label === "{label}");\nprint(alarm);';
const moveAlarm = (time: string) => `print(apis.phone.move_alarm({ ...phone, alarm_id: alarm.id, time: "${time}" }));`;
const FIND_TEXTS = 'texts = apis.phone.search_texts({ ...phone, word: "{word}" });\nprint(texts);';
const RECEIVED = answer("texts.filter((text) => text.recipient === profile.number).length");
const sendMail = (domain: string) =>
  `print(apis.mail.send_message({ ...mail, to: "{role}@${domain}", subject: "{subject}", body: "{body}" }));`;
export const FIND_MAIL = 'messages = apis.mail.show_inbox({ ...mail, sender: "{role}" });\nprint(messages);';
const forMessages = (list: string, api: string) =>
  `for (const { id } of ${list}) print(apis.mail.${api}({ ...mail, message_id: id }));`;

export const PHONE_AND_MAIL: Record<string, Family> = {
  "text-contact": {
    instruction: 'Text my {role}: "{body}".',
    runs: [
      run(
        { role: "roommate", body: "Home by six" },
        logInAloud("phone"),
        findContacts("{role}"),
        text("contacts[0]"),
        DONE,
      ),
      run({ role: "neighbor", body: "Thank you" }, logIn("phone"), findContacts("{role}"), text("contacts[0]"), DONE),
      run(
        { role: "coach", body: "Running late" },
        logInAloud("phone"),
        findContacts("{role}"),
        text("contacts.at(-1)"),
        DONE,
      ),
    ],
  },
  "add-contact": {
    instruction: "Save {number} as my {name}.",
    runs: [
      run({ name: "dentist", number: "555-0161" }, logInAloud("phone"), ADD_CONTACT, DONE),
      run(
        { name: "plumber", number: "555-0162" },
        logInAloud("phone"),
        ADD_CONTACT,
        logInAloud("phone"),
        ADD_CONTACT,
        DONE,
      ),
      run({ name: "tailor", number: "555-0163" }, logIn("phone"), ADD_CONTACT),
    ],
  },
  "delete-contact": {
    instruction: "Delete the contact named {name}.",
    runs: [
      run({ name: "old coach" }, logInAloud("phone"), findContacts("{name}"), DELETE_CONTACTS, DONE),
      run({ name: "coach" }, logInAloud("phone"), findContacts("{name}"), DELETE_CONTACTS, DONE),
      withOlderRenderer(run({ name: "landlord" }, logIn("phone"), findContacts("{name}"), "print(contact.id);", DONE)),
    ],
  },
  "move-alarm": {
    instruction: "Move my {label} alarm to {time}.",
    runs: [
      run(
        { label: "wake up", time: "06:30" },
        logInAloud("phone"),
        FIND_ALARM,
        moveAlarm("6:30"),
        moveAlarm("{time}"),
        DONE,
      ),
      run({ label: "practice", time: "19:00" }, logInAloud("phone"), FIND_ALARM, moveAlarm("07:00"), DONE),
      run({ label: "water plants", time: "21:00" }, logIn("phone"), FIND_ALARM, moveAlarm("{time}"), DONE),
    ],
  },
  "count-texts": {
    instruction: "How many texts that I received mention {word}?",
    runs: [
      run({ word: "parcel" }, logInAloud("phone"), FIND_TEXTS, RECEIVED),
      run({ word: "dinner" }, logInAloud("phone"), FIND_TEXTS, answer("texts.length")),
      run({ word: "practice" }, logIn("phone"), FIND_TEXTS, RECEIVED),
    ],
  },
  "send-mail": {
    instruction: 'Mail my {role} "{body}" under the subject {subject}.',
    runs: [
      run({ role: "landlord", subject: "Tap", body: "It drips." }, logInAloud("mail"), sendMail("town.invalid"), DONE),
      run({ role: "coach", subject: "Saturday", body: "I am in." }, logInAloud("mail"), sendMail("club.invalid"), DONE),
      run(
        { role: "neighbor", subject: "Ladder", body: "Of course." },
        logInAloud("mail"),
        sendMail("street.invalid"),
        logInAloud("mail"),
        sendMail("town.invalid"),
        DONE,
      ),
    ],
  },
  "read-mail": {
    instruction: "Open all mail from my {role}.",
    runs: [
      run({ role: "coworker" }, logInAloud("mail"), FIND_MAIL, forMessages("messages", "read_message"), DONE),
      run({ role: "coach" }, logInAloud("mail"), FIND_MAIL, forMessages("[messages[0]]", "read_message"), DONE),
      run({ role: "landlord" }, logIn("mail"), FIND_MAIL, forMessages("messages", "read_message"), DONE),
    ],
  },
  "delete-mail": {
    instruction: "Delete all mail from my {role}.",
    runs: [
      run({ role: "coach" }, logInAloud("mail"), FIND_MAIL, forMessages("messages", "delete_message"), DONE),
      run({ role: "neighbor" }, logIn("mail"), forMessages("apis.mail.show_inbox(mail)", "delete_message"), DONE),
      run(
        { role: "landlord" },
        logInAloud("mail"),
        FIND_MAIL,
        forMessages("messages.slice(1)", "delete_message"),
        DONE,
      ),
    ],
  },
};
