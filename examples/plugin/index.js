// CarPark is a made-up benchmark. This plug-in takes only types from samerun, so it has no dependency.

const LINE = /^(episode|call|result|solved) ?(.*)$/;

/**
 * @param {import("samerun/plugin").ArchiveFile} file
 * @param {string[]} lines One episode's, from its `episode` line on.
 * @returns {import("samerun/plugin").ReadItem}
 */
function readEpisode(file, lines) {
  const [, id, task] = /^episode (\S+) (\{.*\})$/.exec(lines[0] ?? "") ?? [];
  if (!id || !task) return { unreadable: `"${lines[0]}" should be "episode NAME {TASK}"` };

  /** @type {import("samerun/plugin").Trace} */
  const trace = {
    id: `carpark/${id}`,
    source: file.source,
    family: "carpark",
    environment: "carpark",
    task,
    settings: {},
    steps: [],
    archived: {},
  };
  for (const line of lines.slice(1)) {
    const [, kind, text = ""] = LINE.exec(line) ?? [];
    const [, tool, json] = /^(\w+) (\{.*\})$/.exec(text) ?? [];
    const last = trace.steps.at(-1);
    if (kind === "call" && tool && json) {
      // Arguments stay JSON text, so that 25.0 reaches the tool as the agent wrote it.
      trace.steps.push({ action: { kind: "call", tool, arguments: json }, output: { unknown: "it has no result" } });
    } else if (kind === "result" && last && "unknown" in last.output) {
      last.output = { text };
    } else if (kind === "solved" && /^(yes|no)$/.test(text)) {
      trace.archived.verdict = { success: text === "yes" };
    } else {
      // Passing over a line could hide a call, and the run might then match although it should not.
      return { unreadable: `episode ${id}: "${line}" is not a call, its result or the verdict` };
    }
  }
  return { trace };
}

/** @type {import("samerun/plugin").Format} */
const format = {
  name: "carpark",
  description: "CarPark episodes",
  detect: async (file) => (file.name.endsWith(".carpark") ? "archive" : undefined),
  async *read(file) {
    for (const episode of (await file.text()).trim().split(/\s*\n(?=episode )/)) {
      yield readEpisode(file, episode.split(/\s*\n/));
    }
  },
};

/** @type {import("samerun/plugin").Plugin} */
export default {
  name: "carpark",
  apiVersion: 1,
  formats: [format],
  environments: [{ name: "carpark", resolve: () => ({ file: new URL("environment.js", import.meta.url) }) }],
};
