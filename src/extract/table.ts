const cell = (text: string): string =>
  text
    .trim()
    .replaceAll("|", "\\|")
    .replace(/[\n\v\f\r\u0085\u2028\u2029]+/g, "<br>");

/** One line of a Markdown table. No cell can start another cell or row. */
export const tableRow = (cells: string[]): string => `| ${cells.map(cell).join(" | ")} |`;
