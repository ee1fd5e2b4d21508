/** Narrowing for Slack's JSON. A value of the wrong type reads as empty, so one odd field costs only itself. */
export type Raw = Readonly<Record<string, unknown>>;

const EMPTY: Raw = {};

export const isRaw = (value: unknown): value is Raw =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const record = (value: unknown): Raw => (isRaw(value) ? value : EMPTY);

export const string = (value: unknown): string => (typeof value === "string" ? value : "");

/** A lone value stands for a list of one. */
export function list(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null ? [] : [value];
}

export const count = (value: unknown): number =>
  typeof value === "number" && Number.isSafeInteger(value) && value > 0 ? value : 0;
