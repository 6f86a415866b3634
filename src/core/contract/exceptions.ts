const TRACEBACK = /^(?:Execution failed\. )?Traceback(?: \(most recent call last\))?:$/;
const EXCEPTION = /^(?:Uncaught )?(?:[A-Za-z_][\w.]*)?(?:Error|Exception)\b/;
const PYTHON_FRAME = /^\s+File ".*", line \d+/;
/** The lookahead finds the opening bracket once. Trying each one in turn would take quadratic time on a long line. */
const NAMED_FRAME = /^\s+at (?=.* \().*(?::\d+| \(native| \(<anonymous>)\)$/;
const BARE_FRAME = /^\s+at (?:async )?\S*[a-z>]:\d+(?::\d+)?$/;
const SUGGESTION = /\.? (?:Did you mean:? '|Did you forget to import ')[^\n]{0,300}\?$/;
const VERSIONED_LINK =
  /^\s*(?:For further information visit https:\/\/errors\.pydantic\.dev\/\S+|\(Background on this error at: https:\/\/sqlalche\.me\/\S+\))$/;

/**
 * Reduces each exception in a text to its type and message: no frames, suggestions or library-version links.
 * What comes before the first exception stays as it is, and so does whatever is not clearly one of those.
 */
export function reduceExceptions(text: string): string {
  const kept: string[] = [];
  let inException = false;
  let inFrames = false;
  let afterHeader = false;
  for (const line of text.split("\n")) {
    inFrames = inFrames ? /^\s/.test(line) : afterHeader && PYTHON_FRAME.test(line);
    afterHeader = TRACEBACK.test(line);
    const isException = EXCEPTION.test(line);
    inException ||= afterHeader || isException;
    if (afterHeader || inFrames) continue;
    if (inException && (NAMED_FRAME.test(line) || BARE_FRAME.test(line) || VERSIONED_LINK.test(line))) continue;
    kept.push(isException ? line.replace(SUGGESTION, "") : line);
  }
  return kept.join("\n");
}

const PLAIN_LABEL = /^\W*(?:(?:tool|error|exception|failed|message)\W*)*$/i;

/** Whether a harness logged the message of `raised` under a label of its own, as in `Error: sold out`, and not its type. */
export function isLoggedWithoutType(logged: string, raised: string): boolean {
  const message = /^[\w.]+: (.+)$/s.exec(raised.trim())?.[1];
  return message !== undefined && logged.includes(message) && PLAIN_LABEL.test(logged.replace(message, ""));
}
