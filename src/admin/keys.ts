import { randomBytes } from "node:crypto";
import type { NamedKey } from "../domain/controls.js";
import { sha256 } from "../domain/hash.js";
import { ok } from "../domain/result.js";
import { authorOf, type ChangeNote, holdsCredential } from "./author.js";
import type { Installation } from "./installation.js";
import { type Checked, problem } from "./problem.js";

const PREFIXES: Record<NamedKey["role"], string> = { host: "rgh", metrics: "rgm" };

const isKeyName = (name: string): boolean => /^[A-Za-z0-9][\w.-]{0,63}$/.test(name) && !holdsCredential(name);
const BAD_NAME =
  "expected a name such as support-bot, not the key: 1 to 64 letters, digits, dots, dashes or underscores";

export const listKeys = async (installation: Installation): Promise<NamedKey[]> =>
  (await installation.store()).store.keys();

/** The key is given this once: the store keeps only its hash. */
export async function addKey(
  installation: Installation,
  { name, role }: Pick<NamedKey, "name" | "role">,
  note: ChangeNote,
): Promise<Checked<{ key: string }>> {
  const author = authorOf(note);
  if (!author.ok) return author;
  if (!isKeyName(name)) return problem("name", BAD_NAME);
  const key = `${PREFIXES[role]}_${randomBytes(32).toString("base64url")}`;
  const added = await (await installation.store()).store.addKey({ name, role, ...author.value }, sha256(key));
  return added ? ok({ key }) : problem("name", `a key named ${name} exists. Choose another name, or remove it first`);
}

export async function removeKey(
  installation: Installation,
  name: string,
  note: ChangeNote,
): Promise<Checked<undefined>> {
  const author = authorOf(note);
  if (!author.ok) return author;
  if (!isKeyName(name)) return problem("name", BAD_NAME);
  const removed = await (await installation.store()).store.removeKey(name, author.value);
  return removed ? ok(undefined) : problem("name", `there is no key named ${name}. \`readgate keys list\` shows them`);
}
