import { setTimeout as sleep } from "node:timers/promises";
import { withFileNamesAsCode } from "../markdown/file-names.js";
import { withoutMentions } from "../markdown/mentions.js";
import { piecesOf } from "./pieces.js";
import type { Publication } from "./types.js";

/** A destination can be shared while a long answer streams, so a check serves for this long at most. */
const MAX_CHECK_AGE_MS = 30_000;
const MAX_TRIES = 5;

export type NotAllowed = Extract<Publication, { allowed: false }>;

interface CheckedPiece {
  safeText: string;
  unknownLinks: string[];
  taskState: string;
}

export interface StreamChecks {
  /** Makes no Slack call. `taskState` changes whenever the task reads, in whichever process. */
  links(text: string): Promise<CheckedPiece>;
  /** Asks Slack. */
  publication(): Promise<{ allowed: true } | NotAllowed>;
}

/** Returns true once the publication check allows. It yields each refusal, and tries again after one that gives a wait. */
async function* passes(checks: StreamChecks): AsyncGenerator<NotAllowed, boolean> {
  for (let tries = 1; ; tries++) {
    const checked = await checks.publication();
    if (checked.allowed) return true;
    yield checked;
    if (checked.retryAfterSeconds === undefined || tries === MAX_TRIES) return false;
    await sleep(checked.retryAfterSeconds * 1000);
  }
}

/**
 * Checks a piece together with all that has been sent, so that what the reader has at any moment would pass as a whole answer.
 * A piece that would turn sent text into a link is put in a new paragraph. Undefined if even that does not help.
 */
async function checkAfter(sent: string, piece: string, checks: StreamChecks): Promise<CheckedPiece | undefined> {
  for (const gap of ["", "\n\n"]) {
    const text = withFileNamesAsCode(withoutMentions(sent + gap + piece));
    const checked = await checks.links(text);
    if (checked.safeText.startsWith(sent)) return { ...checked, safeText: checked.safeText.slice(sent.length) };
  }
  return undefined;
}

export async function* checkStream(
  checks: StreamChecks,
  chunks: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<Publication> {
  let sent = "";
  let passed: { taskState: string; atMs: number } | undefined;
  for await (const piece of piecesOf(chunks)) {
    // A read is recorded before the model sees it, so a state taken after the piece was written covers all that is in it.
    const checked = await checkAfter(sent, piece, checks);
    if (!checked) return yield { allowed: false, advice: "new_task" };
    const { safeText, unknownLinks, taskState } = checked;
    if (passed?.taskState !== taskState || Date.now() - passed.atMs > MAX_CHECK_AGE_MS) {
      if (!(yield* passes(checks))) return;
      passed = { taskState, atMs: Date.now() };
    }
    sent += safeText;
    yield { allowed: true, text: safeText, unknownLinks };
  }
}
