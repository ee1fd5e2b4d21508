import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parse } from "dotenv";
import { UsageError } from "../domain/result.js";

/** A line that is meant to set one of our variables, whichever shell's syntax and letter case it is in. */
const OUR_SETTING = /^[^#=]*?\b((?:slack|readgate)_\w+)(?:["']?\s*[=:]|\s+\S)/i;

/** The variables in an env file. No error quotes a value, since most are tokens. */
export function readEnvFile(path: string): Record<string, string> {
  let text: string;
  try {
    text = legacyHookDecode(readFileSync(path));
  } catch (cause) {
    throw new UsageError(`--env-file: ${path} cannot be read. Check its path and permissions.`, { cause });
  }
  if (text.includes("\0") || text.startsWith("{\\rtf")) {
    throw new UsageError(`--env-file: ${path} is not plain text. Save it as text in UTF-8.`);
  }
  // dotenv skips a line that it cannot parse, which would leave that setting at its default in silence.
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const name = OUR_SETTING.exec(line)?.[1]?.toUpperCase();
    const [entry] = Object.entries(parse(line));
    if (name !== undefined && (entry?.[0] !== name || /^[“”‘’]/.test(entry[1]))) {
      throw new UsageError(
        `--env-file: line ${index + 1} of ${path} is not understood. Write it as ${name}=value, with straight quotes or none.`,
      );
    }
  }
  return parse(text);
}
