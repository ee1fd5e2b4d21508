import { printable } from "../domain/words.js";

export const print = (...lines: string[]): void => void process.stdout.write(`${lines.join("\n")}\n`);

export const warn = (message: string): void => void process.stderr.write(`readgate: ${printable(message)}\n`);
