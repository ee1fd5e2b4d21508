// Slack timestamps stay strings, since a float cannot hold all sixteen digits.
import { TS } from "./facts.js";

export const isTs = (text: unknown): boolean => typeof text === "string" && TS.test(text);

const micros = (ts: string): bigint => BigInt(ts.replace(".", ""));

function fromMicros(value: bigint): string {
  const digits = (value < 0n ? 0n : value).toString().padStart(7, "0");
  return `${digits.slice(0, -6)}.${digits.slice(-6)}`;
}

export const tsFromMs = (ms: number): string => fromMicros(BigInt(Math.floor(ms)) * 1000n);

export const tsToMs = (ts: string): number => Number(ts.slice(0, -7)) * 1000 + Number(ts.slice(-6, -3));

export const justBefore = (ts: string): string => fromMicros(micros(ts) - 1n);

export const justAfter = (ts: string): string => fromMicros(micros(ts) + 1n);

export const compareTs = (a: string, b: string): number => a.length - b.length || Number(a > b) - Number(a < b);
