/** What a branch has said and done, and what of the archived run still lies ahead of it. It runs nothing. */
import { conversationOf } from "../../core/trace/conversation.js";
import type { Message, Step, Trace } from "../../core/trace/trace.js";
import { defined } from "../../core/trace-format/members.js";
import { InputError } from "../../support/errors.js";

/** An archived message, or one of its calls. The message's text goes with its first call. */
interface Part extends Omit<Message, "calls"> {
  /** The archived step, counted from 1. */
  number?: number;
  /** It was issued together with the call before it. */
  joins?: boolean;
}

export type Upcoming = Part & { number: number };

const isCall = (part: Part): part is Upcoming => part.number !== undefined;
const isUsers = ({ role }: Part) => role === "user";
const messageOf = ({ role, text }: Part): Message => defined({ role, text });

export class Course {
  readonly steps: Step[] = [];
  private readonly said: Message[] = [];
  private ahead: Part[];

  /** The messages after the last restored step stay ahead, so that a call can still be added to that step's turn. */
  constructor(trace: Trace, restored: (Step | undefined)[]) {
    this.ahead = conversationOf(trace).flatMap(({ role, text, calls = [] }): Part[] =>
      calls.length === 0
        ? [{ role, text }]
        : calls.map(({ step }, at) => ({ role, number: step, ...(at === 0 ? { text } : { joins: true }) })),
    );
    const request = this.ahead.findIndex((part) => isCall(part) || isUsers(part));
    if (request >= 0)
      this.said.push(...this.ahead.splice(0, request + 1 - Number(isCall(this.ahead[request] as Part))).map(messageOf));
    for (const step of restored) this.pass(step);
  }

  /** The archived call that comes next. */
  get upcoming(): Upcoming | undefined {
    return this.ahead.find(isCall);
  }

  /** The archived messages between here and that call. */
  get interlude(): Message[] {
    const next = this.ahead.findIndex(isCall);
    return this.ahead.slice(0, next < 0 ? undefined : next).map(messageOf);
  }

  /** What has been said up to here. */
  get soFar(): Message[] {
    return structuredClone(this.said);
  }

  /** The conversation if the branch ended now. Once no archived call is left, it closes as the archive does. */
  get whole(): Message[] {
    return [...this.soFar, ...(this.upcoming ? [] : this.interlude)];
  }

  /** Adds a step of the branch's own. */
  add(step: Step, { role, text, joins }: Part = { role: "assistant" }): void {
    const last = this.said.at(-1);
    const message = joins && last?.role === role && last.calls ? last : messageOf({ role, text });
    if (message !== last) this.said.push(message);
    message.calls = [...(message.calls ?? []), { step: this.steps.push({ ...step, turn: this.said.length }) }];
  }

  /** Goes past the upcoming call and the messages before it, with `step` in its place, or with nothing. */
  pass(step: Step | undefined): void {
    const passed = this.ahead.splice(0, this.ahead.findIndex(isCall) + 1);
    const call = passed.pop();
    this.said.push(...passed.map(messageOf));
    if (step) this.add(step, call);
    else if (this.ahead[0]?.joins && !call?.joins) this.ahead[0] = { ...this.ahead[0], text: call?.text, joins: false };
  }

  /** Ends the agent's turn. With a text, that stands for all that the agent still did in it. */
  endTurn(text: string | undefined): void {
    const users = this.ahead.findIndex(isUsers);
    if (users < 0) throw new InputError("The archive has no further message from the user. Give a final answer.");
    const call = this.ahead.slice(0, users).find(isCall);
    if (call && text === undefined) {
      throw new InputError(
        `Step ${call.number} comes first in this turn. Run or skip it, or give a reply of your own.`,
      );
    }
    const turn = this.ahead.splice(0, users);
    this.said.push(...(text === undefined ? turn.map(messageOf) : [{ role: "assistant", text } as const]));
  }

  /** Takes the user's message, if that comes next. */
  hear(): string | undefined {
    const [next] = this.ahead;
    if (!next || !isUsers(next) || isCall(next)) return undefined;
    this.ahead.shift();
    this.said.push(messageOf(next));
    return next.text ?? "";
  }

  /** Leaves out all that lies ahead. */
  leaveArchive(): void {
    this.ahead = [];
  }

  /** Leaves out the archived calls that remain. If none does, the text takes the place of the archive's last reply. */
  answer(text: string): void {
    if (this.upcoming) this.leaveArchive();
    const archived = this.ahead.findLastIndex(({ role }) => role === "assistant");
    this.ahead[archived < 0 ? this.ahead.length : archived] = { role: "assistant", text };
  }
}
