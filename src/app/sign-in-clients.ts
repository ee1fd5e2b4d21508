import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { iterator, type ObjectNode, parse } from "@humanwhocodes/momoa";
import * as z from "zod";
import { UsageError } from "../domain/result.js";
import { isLoopback } from "../domain/sign-in.js";
import { printable } from "../domain/words.js";

const MAX_FILE_BYTES = 256 * 1024;
export const MAX_CLIENT_NAME = 60;

/** Schemes that a browser would run or open itself, in place of handing the address to an app. */
const BROWSER_SCHEMES = ["http:", "javascript:", "vbscript:", "data:", "blob:", "file:", "about:"];

function isRedirect(text: string): boolean {
  const url = URL.parse(text);
  if (!url || /[\s#*]/.test(text)) return false;
  // The library takes an https address on loopback for a mistake.
  if (url.protocol === "https:") return !isLoopback(new URL(`http://${url.host}`));
  return isLoopback(url) || !BROWSER_SCHEMES.includes(url.protocol);
}

const Redirect = z
  .string()
  .trim()
  .refine(isRedirect, "expected a whole address with no # or *: https, http on loopback, or an app's own scheme");

const BAD_NAME = `expected one line of 1 to ${MAX_CLIENT_NAME} characters, which people will see`;

/** Other fields are ignored, so that a client's published metadata document can be pasted in whole. */
const Client = z.object({
  client_id: z
    .string()
    .trim()
    .regex(/^[!-~]{1,500}$/, "expected 1 to 500 ASCII characters without spaces"),
  client_name: z
    .string({ error: BAD_NAME })
    .trim()
    .refine((name) => name !== "" && name.length <= MAX_CLIENT_NAME && printable(name) === name, BAD_NAME),
  redirect_uris: z.array(Redirect).min(1),
});
export type Client = z.infer<typeof Client>;

const ClientsFile = z.strictObject({
  clients: z
    .array(Client)
    .refine((all) => new Set(all.map(({ client_id }) => client_id)).size === all.length, "a client_id is given twice")
    .default([]),
  /** Addresses that any client may register. */
  redirect_uris: z.array(Redirect).default([]),
});
export type ClientsFile = z.infer<typeof ClientsFile>;

const unfit = (problem: string, cause?: unknown): UsageError =>
  new UsageError(printable(`READGATE_SIGN_IN_CLIENTS: ${problem}.`), { cause });

function textOf(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= MAX_FILE_BYTES) return legacyHookDecode(readFileSync(path), "utf-8");
  } catch (cause) {
    throw unfit("the file cannot be read. Check its path and permissions", cause);
  }
  throw unfit(`expected a file of at most ${MAX_FILE_BYTES / 1024} KiB`);
}

function parseJson(text: string): unknown {
  if (text.trim() === "") throw unfit("the file is empty. For no further clients, write {}");
  let tree: ReturnType<typeof parse>;
  let document: unknown;
  try {
    tree = parse(text);
    document = JSON.parse(text);
  } catch (cause) {
    const { line = 1 } = cause as { line?: number };
    throw unfit(
      `line ${line} is not valid JSON. Use double quotes, no comments, and no comma after the last entry`,
      cause,
    );
  }
  // JSON keeps only the last of two fields with one name, which would drop clients in silence.
  for (const { node } of iterator(tree)) {
    const names = node.type === "Object" ? (node as ObjectNode).members.map(({ name }) => name) : [];
    const spelt = names.map(({ loc }) => text.slice(loc.start.offset, loc.end.offset));
    const repeated = names.find((_name, at) => spelt.indexOf(spelt[at] ?? "") < at);
    if (repeated) throw unfit(`line ${repeated.loc.start.line} repeats a field. Keep one, with all its entries`);
  }
  return document;
}

/** The manager's further clients. Throws a `UsageError` that says what is wrong, and where. */
export function readClientsFile(path: string | undefined): ClientsFile {
  const parsed = ClientsFile.safeParse(path === undefined ? {} : parseJson(textOf(path)));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (issue?.path.length) throw unfit(`${issue.path.join(".")}: ${issue.message}`);
  throw unfit('expected an object with no fields but "clients" and "redirect_uris"');
}
