// What the manager's commands share.
import { userInfo } from "node:os";
import type { Command } from "commander";
import { BadValue, type ChangeNote } from "../admin/input.js";
import type { Installation, ManagerStore } from "../admin/installation.js";
import { openInstallation } from "../app/installation.js";
import type { Env } from "../app/settings.js";
import type { Author } from "../domain/controls.js";
import { SetupError, UsageError } from "../domain/result.js";
import { example } from "./options.js";
import { isoTime, timeCell } from "./output.js";

const ARGUMENTS = ["name", "source", "version", "user"];

/** The error, worded for someone at a terminal. A `BadValue` gets the name of the flag or argument at fault. */
function forTerminal(cause: unknown): unknown {
  if (cause instanceof BadValue) {
    const { field, message } = cause;
    if (field === "basedOn") return new SetupError(`Nothing was applied: ${message}.`);
    return new UsageError(`${ARGUMENTS.includes(field) ? `<${field}>` : `--${field}`}: ${message}.`);
  }
  if (cause instanceof SetupError || !(cause instanceof Error)) return cause;
  return new SetupError(`The command did not finish: ${cause.message}. Check the store, and run it again.`, { cause });
}

/** Runs one command's work, and closes whatever it opened. */
export async function withInstallation<T>(
  use: (installation: Installation) => Promise<T>,
  env: Env = process.env,
): Promise<T> {
  const installation = openInstallation(env);
  try {
    return await use(installation);
  } catch (cause) {
    throw forTerminal(cause);
  } finally {
    await installation.close();
  }
}

export const withStore = <T>(use: (store: ManagerStore) => Promise<T>): Promise<T> =>
  withInstallation(async ({ store }) => use(await store()));

/** Adds a command such as `keys add` under its parent. The examples leave out the words that lead to the parent. */
export const subcommand = (parent: Command, name: string, description: string, ...examples: string[]): Command =>
  parent
    .command(name)
    .description(description)
    .option("--json", "print JSON")
    .addHelpText("after", example(...examples.map((line) => `readgate ${parent.name()} ${line}`)));

export interface ManagerFlags {
  workspace?: string;
  by?: string;
  reason?: string;
  json?: boolean;
}

export const withChangeFlags = (command: Command): Command =>
  command
    .option("--by <name>", "who makes this change, for the record; by default the system's user")
    .option("--reason <text>", "why, for the record");

function systemUser(): string {
  try {
    // Under sudo every manager would be root.
    return process.env.SUDO_USER || userInfo().username;
  } catch {
    // A container's user may have no name, and that must not keep a switch from being thrown.
    return `uid ${process.getuid?.()}`;
  }
}

export const noteOf = ({ by, reason }: ManagerFlags): ChangeNote => ({ by: by ?? systemUser(), reason });

/** Who, when and why, in a phrase. A switch from a version 1 store has none of them. */
export const authorPhrase = ({ by, atMs, reason }: Partial<Author>): string =>
  by && atMs ? `by ${by} at ${timeCell(atMs)}${reason ? `: ${reason}` : ""}` : "author not recorded";

export const authorJson = ({ by, atMs, reason }: Partial<Author>): object => ({
  time: atMs ? isoTime(atMs) : null,
  by: by || null,
  reason: reason ?? null,
});
