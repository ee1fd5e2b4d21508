import { SetupError } from "../../domain/result.js";

/** Names come from the export, so none may break the line or steer a terminal. */
export const oneLine = (text: string): string => text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "\uFFFD");

export const problem = (file: string, cause: string): SetupError =>
  new SetupError(oneLine(`Cannot load the export: ${file}: ${cause}.`));
