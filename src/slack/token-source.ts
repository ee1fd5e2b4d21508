import { open } from "node:fs/promises";
import { ok, SetupError } from "../domain/result.js";
import { waitFor } from "./allowance/deadline.js";

const MAX_FILE_BYTES = 4_096;
const SUPPLY_TIMEOUT_MS = 5_000;

/** A token, or a function that gives the current one. It is called at start-up, and whenever Slack rejects a token. */
export type TokenSource = string | (() => string | Promise<string>);

/** A token, with the name of the variable that held it. Messages name the variable. */
export interface NamedToken {
  variable: string;
  token: TokenSource;
}

export function tokenInFile(variable: string, path: string): TokenSource {
  return async () => {
    try {
      const file = await open(path);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(MAX_FILE_BYTES)).finally(() => file.close());
      return buffer.toString("utf8", 0, bytesRead).trim();
    } catch (cause) {
      // The path is not repeated: it could be a token in the wrong variable.
      const { code } = cause as NodeJS.ErrnoException;
      throw new SetupError(
        `${variable} names a file that cannot be read (${code}). Set it to the path of the token's file.`,
      );
    }
  };
}

/** Throws a `SetupError`. */
export async function currentToken({ variable, token }: NamedToken): Promise<string> {
  if (typeof token === "string") return token;
  const supply = async () => ok<unknown>(await token());
  const supplied = await waitFor(supply(), performance.now() + SUPPLY_TIMEOUT_MS).catch((cause) => {
    throw cause instanceof SetupError ? cause : new SetupError(`The function for ${variable} failed.`, { cause });
  });
  if (!supplied) throw new SetupError(`${variable} was not supplied within ${SUPPLY_TIMEOUT_MS / 1000} s.`);
  if (typeof supplied.value === "string") return supplied.value;
  throw new SetupError(`The function for ${variable} must return the token, as a string.`);
}
