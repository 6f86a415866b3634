import { EXIT } from "../exit-codes.js";
import { tell } from "../progress.js";

/** For commands that record: what has run is on disk or is written at exit, and exit handlers stop the hosts. */
export function exitOnInterrupt(): void {
  const leave = () => {
    tell("Interrupted. What was recorded is kept; add --resume to go on.");
    process.exit(EXIT.interrupted);
  };
  process.once("SIGINT", leave).once("SIGTERM", leave);
}
