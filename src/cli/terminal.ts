/** One line that cannot move the cursor, recolour a terminal or reorder what stands around it. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

export const print = (...lines: string[]): void => void process.stdout.write(`${lines.join("\n")}\n`);
