import type { Conversation } from "../domain/facts.js";
import { sha256 } from "../domain/hash.js";
import type { KnownName } from "../domain/store.js";
import type { Parts } from "./parts.js";

/** How long a stored name is used without asking Slack again. */
export const NAME_FRESH_MS = 3_600_000;

const MAX_SAVED_HINTS = 10_000;

/** A channel's name is stored hashed: it serves only to find an id, and may be private. */
export const hintFor = (name: string): string => sha256(name.normalize("NFC").toLowerCase());

/** Notes which id each name had. A hint picks the id to look up; the live name and the policy still decide. */
export async function saveHints({ store, workspace, savedHints, now }: Parts, seen: Conversation[]): Promise<void> {
  const seenAtMs = now();
  const period = Math.floor(seenAtMs / NAME_FRESH_MS);
  if (savedHints.size > MAX_SAVED_HINTS) savedHints.clear();
  const keyOf = ({ id, name }: Conversation): string => `${period} ${id} ${name}`;
  const unsaved = seen.filter((conversation) => !savedHints.has(keyOf(conversation)));
  const hints = unsaved.flatMap(({ id, name }): KnownName[] =>
    name === undefined ? [] : [{ kind: "channel", id, name: hintFor(name), seenAtMs }],
  );
  if (hints.length > 0) await store.saveNames(workspace.id, hints);
  for (const conversation of unsaved) savedHints.add(keyOf(conversation));
}
