/** A spreadsheet may skip white space and control characters before a formula's sign, or take its full-width form. */
const FORMULA = /^[\s\p{C}]*[=+\-@＝＋－＠]|^[\t\r\n]/u;
/** In some locales a spreadsheet splits at these, inside quotes too, and what follows starts a cell. */
const FORMULA_AFTER_SEPARATOR = /([;\t\r\n])(?=[\s\p{C}"]*[=+\-@＝＋－＠])/gu;

function cell(value: unknown): string {
  if (typeof value === "number") return String(value);
  const text = (Array.isArray(value) ? value.join(" ") : String(value ?? "")).replace(FORMULA_AFTER_SEPARATOR, "$1'");
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

/** One row, in which an apostrophe stands before whatever a spreadsheet could take for a formula. */
export const csvRow = (values: unknown[]): string => `${values.map(cell).join(",")}\r\n`;
