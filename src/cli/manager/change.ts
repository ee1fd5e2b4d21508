import { userInfo } from "node:os";
import type { ChangeNote } from "../../admin/author.js";
import type { Checked, Problem } from "../../admin/problem.js";
import type { Env } from "../../app/settings.js";
import type { Author } from "../../domain/controls.js";
import { SetupError, UsageError } from "../../domain/result.js";

export interface ChangeFlags {
  by?: string;
  reason?: string;
  json?: boolean;
}

function systemUser(env: Env): string {
  try {
    // Under sudo every manager would be root.
    return env.SUDO_USER || userInfo().username;
  } catch {
    // A container's user may have no name, and that must not keep a switch from being thrown.
    return `uid ${process.getuid?.()}`;
  }
}

export const noteOf = ({ by, reason }: ChangeFlags, env: Env): ChangeNote => ({ by: by ?? systemUser(env), reason });

const ARGUMENTS = ["name", "version", "user"];

/** The value, or an error that names the flag or argument at fault. */
export function orUsageError<T>(checked: Checked<T>): T {
  if (checked.ok) return checked.value;
  const [{ field, message }] = checked.error as [Problem];
  if (field === "basedOn") throw new SetupError(`Nothing was applied: ${message}.`);
  throw new UsageError(`${ARGUMENTS.includes(field) ? `<${field}>` : `--${field}`}: ${message}.`);
}

export const timeCell = (atMs: number): string => `${new Date(atMs).toISOString().slice(0, 19)}Z`;

/** Who, when and why, in a phrase. A switch from a version 1 store has none of them. */
export const authorPhrase = ({ by, atMs, reason }: Partial<Author>): string =>
  by && atMs ? `by ${by} at ${timeCell(atMs)}${reason ? `: ${reason}` : ""}` : "author not recorded";

export const authorJson = ({ by, atMs, reason }: Partial<Author>): object => ({
  time: atMs ? new Date(atMs).toISOString() : null,
  by: by || null,
  reason: reason ?? null,
});
