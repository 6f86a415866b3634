import { join } from "node:path";
import { jsonLines, tempFolder } from "../helpers/files.js";

export const RESULT = "result/my-model/multi_turn/BFCL_v4_multi_turn_base_result.json";
export const SCORE = "score/my-model/multi_turn/BFCL_v4_multi_turn_base_score.json";

/** The log entries of one reply that decoded to these calls, each with its result. */
export function reply(...calls: [code: string, result?: string][]) {
  return [
    { role: "assistant", content: "" },
    { role: "handler_log", content: "decoded", model_response_decoded: calls.map(([code]) => code) },
    ...calls.flatMap(([, content]) => (content === undefined ? [] : [{ role: "tool", content }])),
  ];
}

export const farewell = [
  { role: "assistant", content: "Done." },
  { role: "handler_log", content: "not decoded", error: "no call" },
];

export function turn(...replies: unknown[]) {
  return { begin_of_turn_query: [], ...Object.fromEntries(replies.map((each, index) => [`step_${index}`, each])) };
}

export const state = (content: object) => [{ role: "state_info", class_name: "MessageAPI", content }];

export function row(number: number, inference_log: unknown[] = [turn(reply(["pwd()", "/"]), farewell)]) {
  return { id: `multi_turn_base_${number}`, result: [["call"]], inference_log };
}

export function scores(total: number, ...failed: number[]) {
  return jsonLines([
    { accuracy: 0, correct_count: total - new Set(failed).size, total_count: total },
    ...failed.map((number, index) => ({ id: `multi_turn_base_${number}`, valid: false, error: { row: index } })),
  ]);
}

/** Writes the files, and gives the path of the first. */
export function archive(files: Record<string, string | Uint8Array>): string {
  return join(tempFolder(files), Object.keys(files)[0] ?? "");
}
