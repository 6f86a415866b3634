import { answer, DONE, type Family, logIn, logInAloud, run } from "./cells.js";

export const pay = (cents: string) =>
  `print(apis.payments.send_money({ ...payments, to: "{role}@town.invalid", cents: ${cents} }));`;
const FIND_REQUESTS = "requests = apis.payments.show_requests(payments);\nprint(requests);";
const payRequests = (list: string) =>
  `for (const { id } of ${list}) print(apis.payments.pay_request({ ...payments, request_id: id }));`;
const THEIR_REQUESTS = 'requests.filter((each) => each.payee.startsWith("{role}"))';
const FIND_TRANSFERS = "transfers = apis.payments.show_transfers(payments);\nprint(transfers);";
const total = (test: string) =>
  answer(`transfers.filter((each) => ${test}).reduce((sum, each) => sum + each.cents, 0)`);
const TO_THEM = 'each.payee.startsWith("{role}")';
const request = (cents: string) =>
  `print(apis.payments.request_money({ ...payments, from: "{role}@town.invalid", cents: ${cents} }));`;

export const PAYMENTS: Record<string, Family> = {
  pay: {
    instruction: "Send my {role} {cents} cents.",
    runs: [
      run({ role: "roommate", cents: 2500 }, logInAloud("payments"), pay("{cents}"), DONE),
      run({ role: "coach", cents: 1250 }, logInAloud("payments"), pay("12.5"), pay("12"), DONE),
      run(
        { role: "landlord", cents: 900 },
        logInAloud("payments"),
        pay("{cents} * 100"),
        logInAloud("payments"),
        pay("{cents} * 100"),
        DONE,
      ),
    ],
  },
  "pay-requests": {
    instruction: "Pay what my {role} has requested.",
    runs: [
      run({ role: "roommate" }, logInAloud("payments"), FIND_REQUESTS, payRequests(THEIR_REQUESTS), DONE),
      run({ role: "neighbor" }, logInAloud("payments"), FIND_REQUESTS, payRequests("requests"), DONE),
      run({ role: "coworker" }, logIn("payments"), FIND_REQUESTS, payRequests(THEIR_REQUESTS), DONE),
    ],
  },
  "total-paid": {
    instruction: "How many cents have I paid my {role}?",
    runs: [
      run({ role: "landlord" }, logInAloud("payments"), FIND_TRANSFERS, total(TO_THEM)),
      run(
        { role: "roommate" },
        logInAloud("payments"),
        FIND_TRANSFERS,
        total('JSON.stringify(each).includes("{role}")'),
      ),
      run({ role: "coach" }, logIn("payments"), FIND_TRANSFERS, total(TO_THEM)),
    ],
  },
  "split-bill": {
    instruction: "Ask my {role} for half of {cents} cents.",
    runs: [
      run({ role: "roommate", cents: 4800 }, logInAloud("payments"), request("{cents} / 2"), DONE),
      run({ role: "coworker", cents: 3000 }, logIn("payments"), request("{cents}"), DONE),
      run({ role: "neighbor", cents: 1500 }, logInAloud("payments"), pay("{cents} / 2"), DONE),
    ],
  },
};
