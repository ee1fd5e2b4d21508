import { type Command, InvalidArgumentError, Option } from "commander";
import { CONVERSATION_ID, isOffSlack, TASK_ID, USER_ID, WORKSPACE_ID } from "../domain/facts.js";

export const example = (...commands: string[]): string =>
  `\nExample${commands.length > 1 ? "s" : ""}:\n${commands.map((command) => `  ${command}`).join("\n")}`;

export const expecting =
  (accepts: (value: string) => boolean, expected: string) =>
  (value: string): string => {
    if (!accepts(value)) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };

export const parseUser = expecting((value) => USER_ID.test(value), "a Slack user id such as U0123ABCD");

export const parseDestination = expecting(
  (value) => isOffSlack(value) || CONVERSATION_ID.test(value),
  "a conversation id such as C0123ABCD, or direct, internal or external",
);

export const parseTask = expecting((value) => TASK_ID.test(value), "1 to 256 characters, none of them a control");

export const parseCount = (value: string): number =>
  Number(expecting((text) => /^[1-9]\d{0,8}$/.test(text), "a whole number from 1 to 999999999")(value));

export const workspaceOption = (description: string): Option =>
  new Option("--workspace <team>", description).argParser(
    expecting((value) => WORKSPACE_ID.test(value), "a team id such as T0123ABCD, as `readgate doctor` shows it"),
  );

export const withChangeFlags = (command: Command): Command =>
  command
    .option("--by <name>", "who makes this change, for the record; by default the system's user")
    .option("--reason <text>", "why, for the record");

export const parsePort = (value: string): number =>
  Number(expecting((text) => /^\d{1,5}$/.test(text) && Number(text) <= 65_535, "a port from 0 to 65535")(value));

export async function loadEnvFile(path: string | undefined): Promise<void> {
  if (path === undefined) return;
  const { readEnvFile } = await import("./env-file.js");
  for (const [name, value] of Object.entries(readEnvFile(path))) process.env[name] ??= value;
}

export const untilStopped = (): Promise<void> =>
  new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => resolve());
  });
