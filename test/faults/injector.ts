/** Stands in the pipes between the runner and its real hosts, and does one fault to each attempt that it picks. */
import seedrandom from "seedrandom";
import { vi } from "vitest";
import { encodeLine } from "../../src/core/environment/protocol.js";
import { HostProcess } from "../../src/replay/host-process.js";
import { Watchdog } from "../../src/replay/limits.js";
import { processTree, signalQuietly } from "../../src/replay/process-tree.js";

export const LINE_FAULTS = ["drop", "duplicate", "garble", "cut", "swap"] as const;
export const PROCESS_FAULTS = ["hang", "kill the host", "kill the attempt"] as const;

export interface Fault {
  kind: (typeof LINE_FAULTS)[number] | (typeof PROCESS_FAULTS)[number];
  direction: "request" | "reply";
  /** 0 is `load`, 1 is `open`, and so on through the attempt. */
  at: number;
}

interface Target {
  fault: Fault;
  host: HostProcess;
  /** The numbers of the next messages. */
  request: number;
  reply: number;
  /** Requests are sent ahead. These wait, so that the host really is at the fault's message when it is struck. */
  held: (() => void)[];
  swapped?: string;
  done: boolean;
}

const SKIPPED_MS_PER_TICK = 25_000;
const isProcessFault = ({ kind }: Fault) => PROCESS_FAULTS.some((each) => each === kind);

/** For one job at a time. `vi.restoreAllMocks` takes it out. */
export class Injector {
  readonly done: Fault[] = [];
  enabled = true;
  private readonly random: () => number;
  private target?: Target;
  private attemptsToSpare = 0;

  constructor(
    readonly waiting: Fault[],
    seed: string,
  ) {
    this.random = seedrandom(seed);
    const injector = this;
    const { receive } = HostProcess.prototype;
    const { check } = Watchdog.prototype;
    const unfinished = new WeakMap<HostProcess, string>();
    vi.spyOn(HostProcess.prototype, "send").mockImplementation(function (message, { newLine } = {}) {
      if (newLine) this.requests.write("\n");
      injector.request(this, message, (text) => this.requests.write(text));
    });
    vi.spyOn(HostProcess.prototype, "receive").mockImplementation(function (chunk) {
      const lines = ((unfinished.get(this) ?? "") + chunk).split("\n");
      unfinished.set(this, lines.pop());
      for (const line of lines) injector.reply(this, `${line}\n`, (text) => receive.call(this, text));
    });
    // The caps stay long, so that a busy machine censors nothing. Only after a fault does the watchdog's time fly.
    vi.spyOn(Watchdog.prototype, "check").mockImplementation(function () {
      if (injector.enabled && injector.target?.done) this.attemptMs += SKIPPED_MS_PER_TICK;
      check.call(this);
    });
  }

  private aim(host: HostProcess, at: number): void {
    const [fault] = this.waiting;
    this.target = undefined;
    if (!this.enabled || !fault || Math.min(fault.at, 1) !== at || this.attemptsToSpare-- > 0) return;
    this.target = { fault, host, request: at, reply: at, held: [], done: false };
  }

  private request(host: HostProcess, message: { op: string }, write: (text: string) => void): void {
    if (message.op === "load" || message.op === "open") this.aim(host, message.op === "load" ? 0 : 1);
    const { target } = this;
    if (target?.host !== host) {
      write(encodeLine(message));
      return;
    }
    const at = target.request++;
    const send = () => this.pass(target, "request", at, encodeLine(message), write);
    if (isProcessFault(target.fault) && !target.done && at > target.reply) target.held.push(send);
    else send();
  }

  private reply(host: HostProcess, line: string, deliver: (text: string) => void): void {
    const { target } = this;
    if (target?.host !== host || line === "\n") {
      deliver(line);
      return;
    }
    this.pass(target, "reply", target.reply++, line, deliver);
    target.held.shift()?.();
  }

  private pass(target: Target, direction: string, at: number, line: string, write: (text: string) => void): void {
    const { fault } = target;
    if (direction !== fault.direction || at !== fault.at) {
      write(line);
      if (direction === fault.direction && at === fault.at + 1 && target.swapped) write(target.swapped);
      return;
    }
    target.done = true;
    this.done.push(this.waiting.shift() as Fault);
    // An attempt that is left alone shows whether the fault outlived its own.
    this.attemptsToSpare = Number(this.random() < 0.3);
    if (isProcessFault(fault)) {
      write(line);
      strike(target.host, fault.kind);
      for (const send of target.held.splice(0)) send();
    } else if (fault.kind === "duplicate") write(line + line);
    else if (fault.kind === "garble") write(this.garbled(line));
    else if (fault.kind === "cut") write(line.slice(0, 1 + this.random() * (line.length - 2)));
    else if (fault.kind === "swap") target.swapped = line;
  }

  /** Mostly another digit after the id, which leaves valid JSON with a wrong value. Otherwise any one character. */
  private garbled(line: string): string {
    const digits = [...line.matchAll(/(?<=balance |amount\\":|\[|, ?)\d/g)].map(({ index }) => index);
    const pick = (count: number) => Math.floor(this.random() * count);
    const at = (this.random() < 0.8 ? digits[pick(digits.length)] : undefined) ?? pick(line.length - 2);
    return line.slice(0, at) + (line[at] === "9" ? "5" : "9") + line.slice(at + 1);
  }
}

function strike(host: HostProcess, kind: Fault["kind"]): void {
  // Neither the sandbox nor the MCP host's guard against orphans is a host or an attempt.
  const pids = processTree(host.pid).flatMap(({ pid, name }) => (name === "bwrap" || name === "sh" ? [] : [pid]));
  // A sandbox that is still starting has nothing inside it yet.
  if (pids.length === 0) pids.push(host.pid);
  if (kind === "hang") for (const pid of pids) signalQuietly(pid, "SIGSTOP");
  else signalQuietly((kind === "kill the host" ? pids[0] : pids.at(-1)) as number, "SIGKILL");
}
