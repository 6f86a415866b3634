/** Errors that end the attempt. Any other error of an action is an observation. */

export function capReached(reason: string): Error {
  return Object.assign(new Error(reason), { censor: { ending: "resource", reason } });
}

export function setupError(reason: string): Error {
  return Object.assign(new Error(reason), { censor: { ending: "infrastructure", reason, setup: true } });
}
