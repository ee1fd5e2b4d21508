import { InvalidArgumentError, Option } from "commander";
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

export const expectingNumber =
  (form: RegExp, expected: string, most = Infinity) =>
  (value: string): number =>
    Number(expecting((text) => form.test(text) && Number(text) <= most, expected)(value));

export const parseCount = expectingNumber(/^[1-9]\d{0,8}$/, "a whole number from 1 to 999999999");

export const parsePort = expectingNumber(/^\d{1,5}$/, "a port from 0 to 65535", 65_535);

export const workspaceOption = (description: string): Option =>
  new Option("--workspace <team>", description).argParser(
    expecting((value) => WORKSPACE_ID.test(value), "a team id such as T0123ABCD, as `readgate doctor` shows it"),
  );

export const originOption = (): Option =>
  new Option("--origin <destination>", "where answers go: a conversation id, direct, internal or external").argParser(
    parseDestination,
  );

export const choiceOption = (flags: string, description: string, choices: string[]): Option =>
  new Option(flags, description).choices(choices);
