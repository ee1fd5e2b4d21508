import { randomBytes } from "node:crypto";
import type { NamedKey } from "../domain/controls.js";
import { sha256 } from "../domain/hash.js";
import { authorOf, BadValue, type ChangeNote, holdsCredential } from "./input.js";
import type { Installation } from "./installation.js";

const PREFIXES: Record<NamedKey["role"], string> = { host: "rgh", metrics: "rgm" };

function checkName(name: string): void {
  if (/^[A-Za-z0-9][\w.-]{0,63}$/.test(name) && !holdsCredential(name)) return;
  throw new BadValue(
    "name",
    "expected a name such as support-bot, not the key: 1 to 64 letters, digits, dots, dashes or underscores",
  );
}

/** Returns the new key. It cannot be shown again, because the store keeps only its hash. */
export async function addKey(
  installation: Installation,
  name: string,
  role: NamedKey["role"],
  note: ChangeNote,
): Promise<string> {
  const author = authorOf(note);
  checkName(name);
  const store = await installation.store();
  const key = `${PREFIXES[role]}_${randomBytes(32).toString("base64url")}`;
  if (await store.addKey({ name, role, ...author }, sha256(key))) return key;
  throw new BadValue("name", `a key named ${name} exists. Choose another name, or remove it first`);
}

export async function removeKey(installation: Installation, name: string, note: ChangeNote): Promise<void> {
  const author = authorOf(note);
  checkName(name);
  const store = await installation.store();
  if (await store.removeKey(name, author)) return;
  throw new BadValue("name", `there is no key named ${name}. \`readgate keys list\` shows them`);
}
