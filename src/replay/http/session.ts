import type { Session } from "../../core/environment/session.js";
import type { Answers } from "../../core/http/exchange.js";
import { quiet } from "../host-session.js";
import { takingTurns, wrapSession } from "../wrap-session.js";
import type { Recorded, Traffic } from "./traffic.js";

export interface HttpRequests {
  /** What answers the requests of the constructor, and then of each step. Further steps get no answers. */
  answers?: Answers[];
  /** Gets the exchanges when the session ends, if its spec records them. */
  onRecorded?: (recorded: Recorded) => void;
}

/** Tells `traffic` what the environment is doing. Each call therefore waits for the one before it. */
export function withTraffic(session: Session, traffic: Traffic, { answers, onRecorded }: HttpRequests): Session {
  const { inTurn, settled } = takingTurns();
  const opening = quiet(traffic.opening(answers, () => session.started));
  let ended: Promise<void> | undefined;

  async function end(): Promise<void> {
    await settled();
    const recorded = await traffic.closing(() => session.end());
    if (recorded) onRecorded?.(recorded);
  }

  return wrapSession(session, (send) => inTurn(() => traffic.aside(() => send(session))), {
    started: inTurn(() => opening),
    reopen: (start) => inTurn(() => traffic.opening(start.answers, () => session.reopen(start))),
    step: (action) => inTurn(() => traffic.step(() => session.step(action))),
    end() {
      ended ??= end();
      return ended;
    },
  });
}
