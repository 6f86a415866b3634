import type { Session } from "../../core/environment/session.js";
import type { Answers } from "../../core/http/exchange.js";
import { quiet } from "../host-session.js";
import { wrapSession } from "../wrap-session.js";
import type { Recorded, Traffic } from "./traffic.js";

export interface HttpRequests {
  /** What answers the constructor's requests. */
  answers?: Answers;
  /** Gets the exchanges when the session ends, if its spec records them. */
  onRecorded?: (recorded: Recorded) => void;
}

/** Tells `traffic` what the environment is doing. Each call therefore waits for the one before it. */
export function withTraffic(session: Session, traffic: Traffic, { answers, onRecorded }: HttpRequests): Session {
  const started = quiet(traffic.opening(answers, () => session.started));
  let last: Promise<unknown> = started;
  let ended: Promise<void> | undefined;

  function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = last.then(work);
    last = result;
    return quiet(result);
  }

  async function end(): Promise<void> {
    await last.catch(() => {});
    const recorded = await traffic.closing(() => session.end());
    if (recorded) onRecorded?.(recorded);
  }

  return wrapSession(session, (send) => inTurn(() => traffic.aside(() => send(session))), {
    started,
    reopen: (start) => inTurn(() => traffic.opening(start.answers, () => session.reopen(start))),
    step: (action, answers) => inTurn(() => traffic.step(answers, () => session.step(action))),
    end() {
      ended ??= end();
      return ended;
    },
  });
}
