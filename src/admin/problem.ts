import type { Result } from "../domain/result.js";

/** What is wrong with one value that a manager gave. */
export interface Problem {
  /** Such as `reason` or `deny[2]`. Empty for a whole document. */
  field: string;
  message: string;
  /** Where it stands in a file, from 1. */
  line?: number;
  column?: number;
}

/** With problems, nothing was changed. */
export type Checked<T> = Result<T, Problem[]>;

export const problem = (field: string, message: string): Checked<never> => ({ ok: false, error: [{ field, message }] });
