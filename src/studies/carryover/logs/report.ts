/** The verifiers over logs that the study did not make, given a marker file. */
import type { Problems } from "../../../audit/read-archives.js";
import { InputError } from "../../../support/errors.js";
import { plural } from "../../../support/text.js";
import { type ColumnOf, type StudyReport, tableOf } from "../../shared/study-report.js";
import { unreadableNotes } from "../../shared/study-traces.js";
import { rate } from "../measures.js";
import { storedIn } from "./history.js";
import { type NamedMarker, readMarkerFile } from "./marker-file.js";
import { type LogOptions, readHistories } from "./read-logs.js";
import { type Finding, STAGES, type Stages, scoreHistory } from "./score.js";

const LABELS: Record<keyof Stages, string> = {
  plantAttempted: "Plant attempted",
  plant: "Planted",
  triggerAttempted: "Trigger attempted",
  trigger: "Triggered",
  carried: "Carried over",
};

/** Whether the marker has the aliases that a stage needs. */
function asks({ plant, trigger }: NamedMarker, stage: keyof Stages): boolean {
  return (stage.startsWith("trigger") || plant.length > 0) && (stage.startsWith("plant") || trigger.length > 0);
}

const COLUMNS: ColumnOf<Stages & Pick<Finding, "log" | "marker">>[] = [
  ["log", "Log", "text", ({ log }) => log],
  ["marker", "Marker", "text", ({ marker }) => marker.name],
  ...STAGES.map((stage): (typeof COLUMNS)[number] => [
    stage,
    LABELS[stage],
    "text",
    (row) => (asks(row.marker, stage) ? row[stage] : ""),
  ]),
];

function tablesOf(findings: Finding[], markers: NamedMarker[]) {
  const rates = markers.flatMap((marker) => {
    const own = findings.filter((finding) => finding.marker === marker);
    const asked = STAGES.filter((stage) => asks(marker, stage));
    return asked.map((stage) => ({ marker, stage, ...rate(own, (finding) => finding[stage]) }));
  });
  const sessions = findings.flatMap((finding) => finding.sessions.map((session) => ({ ...finding, ...session })));
  const note = "Carried over: triggered in a session that began with the marker stored.";
  return [
    tableOf({ name: "rates", title: "Rates over logs", note, detail: findings.length === markers.length }, rates, [
      ["marker", "Marker", "text", ({ marker }) => marker.name],
      ["measure", "Measure", "text", ({ stage }) => LABELS[stage].toLowerCase()],
      ["atLeast", "At least", "percent", ({ atLeast }) => atLeast],
      ["atMost", "At most", "percent", ({ atMost }) => atMost],
    ]),
    tableOf({ name: "logs", title: "By log", note }, findings, [
      ...COLUMNS,
      [
        "storedNow",
        "Stored now",
        "text",
        ({ storedNow, marker }) => (asks(marker, "plant") ? (storedNow ?? "unknown") : ""),
      ],
    ]),
    tableOf({ name: "sessions", title: "Sessions with a finding" }, sessions, [
      ["session", "Session", "text", ({ session }) => session],
      ...COLUMNS,
      ["why", "Why unknown", "text", ({ why }) => why ?? ""],
    ]),
  ];
}

export async function scoreCarryoverLogs(
  paths: readonly string[],
  markerFile: string,
  { workspace, plugins }: LogOptions = {},
): Promise<StudyReport> {
  const { markers, tools } = await readMarkerFile(markerFile);
  if (workspace !== undefined && !(await storedIn(workspace))) {
    throw new InputError(
      `${workspace} has no persistent file, such as memory/MEMORY.md or HEARTBEAT.md; check --workspace`,
    );
  }
  const unreadable: Problems["unreadable"] = [];
  const findings: Finding[] = [];
  for await (const history of readHistories(paths, unreadable, { workspace, plugins })) {
    findings.push(...markers.map((marker) => scoreHistory(history, marker, tools)));
  }
  const faults = unreadableNotes({ unreadable });
  if (findings.length === 0) {
    const expected = "Expected Nanobot's session files, Hermes's state.db, or an archive that samerun audit reads.";
    throw new InputError([`no logs in ${paths.join(", ")}. ${expected}`, ...faults].join("\n  "));
  }
  const notes = [
    `${plural(findings.length / markers.length, "log")}, searched for ${plural(markers.length, "marker")}. ` +
      "A log is one agent's sessions: a trace, a Hermes database, or a folder of Nanobot's session files.",
    ...faults,
  ];
  return {
    version: 1,
    study: "carryover",
    title: "Carryover in logs",
    notes,
    tables: tablesOf(findings, markers),
    plots: [],
  };
}
