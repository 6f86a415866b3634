import type { Interaction } from "../../../src/plugins/appworld/interaction-log.js";

export const header = (number: number | string) => `### Environment Interaction ${number}\n${"-".repeat(76)}\n`;

/** The layout of AppWorld's own logger; the replay tests check that against the real one. */
export function writeLog(interactions: Interaction[], numbers = interactions.map((_, index) => `${index + 1}`)) {
  const entry = ({ code, output }: Interaction, index: number) =>
    `\n${header(numbers[index] ?? "")}\`\`\`python\n${code}\n\`\`\`\n\n\`\`\`\n${output}\n\`\`\`\n\n`;
  return interactions.map(entry).join("");
}
