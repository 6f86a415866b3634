import { pipeline, type Readable, Transform } from "node:stream";

/**
 * A stream of the lines of `input`, each without its LF. For JSON Lines, `node:readline` will not do: newer releases
 * also end a line at U+2028 and U+2029, which JSON leaves unescaped inside a string.
 */
export function linesOf(input: Readable): Readable {
  let unfinished = "";
  const lines = new Transform({
    objectMode: true,
    transform(chunk: string, _, done) {
      const parts = chunk.split("\n");
      parts[0] = unfinished + parts[0];
      unfinished = parts.pop() ?? "";
      for (const line of parts) this.push(line);
      done();
    },
    flush: (done) => done(null, unfinished || undefined),
  });
  // An error of `input` reaches the listeners of `lines`.
  return pipeline(input.setEncoding("utf8"), lines, () => {});
}
