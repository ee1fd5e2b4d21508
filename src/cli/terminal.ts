import { printable } from "../domain/words.js";

export const print = (...lines: string[]): void => void process.stdout.write(`${lines.join("\n")}\n`);

export const warn = (message: string): void => void process.stderr.write(`readgate: ${printable(message)}\n`);

export const untilStopped = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => resolve());
  });

/** Stops just past `maxBytes`, so that an endless input ends at once. A longer result means that it was too long. */
export async function readUpTo(input: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of input) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxBytes) break;
  }
  return Buffer.concat(chunks);
}
