import { printable } from "../../support/text.js";

export type CsvValue = string | number | boolean | null | undefined;

function field(value: CsvValue): string {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet would run these as a formula, even in quotes.
  const text = printable(/^\s*[=+\-@]|^\t/.test(value) ? `'${value}` : value);
  return /[",;\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line of RFC 4180 CSV, with its end. Give numbers as numbers, or a minus sign is taken for a formula. */
export function csvLine(values: readonly CsvValue[]): string {
  return `${values.map(field).join(",")}\n`;
}

export function toCsv(rows: readonly (readonly CsvValue[])[]): string {
  return rows.map(csvLine).join("");
}
