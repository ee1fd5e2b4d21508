import { setTimeout as sleep } from "node:timers/promises";
import { piecesOf } from "./pieces.js";
import type { Publication } from "./types.js";

/** A destination can be shared while a long answer streams, so a check serves for this long at most. */
const MAX_CHECK_AGE_MS = 30_000;
const MAX_TRIES = 5;

export type Refusal = Extract<Publication, { allowed: false }>;

export interface StreamChecks {
  /** Makes no Slack call. `taskState` changes whenever the task reads, in whichever process. */
  links(text: string): Promise<{ safeText: string; unknownLinks: string[]; taskState: string }>;
  /** Asks Slack. */
  publication(): Promise<{ allowed: true } | Refusal>;
}

/** Yields each refusal. After one that gives a wait, a caller who goes on reading has the check tried again. */
async function* passes(checks: StreamChecks): AsyncGenerator<Refusal, boolean> {
  for (let tries = 1; ; tries++) {
    const checked = await checks.publication();
    if (checked.allowed) return true;
    yield checked;
    if (checked.retryAfterSeconds === undefined || tries === MAX_TRIES) return false;
    await sleep(checked.retryAfterSeconds * 1000);
  }
}

export async function* checkStream(
  checks: StreamChecks,
  chunks: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<Publication> {
  let passed: { taskState: string; atMs: number } | undefined;
  for await (const { text, context } of piecesOf(chunks)) {
    // A read is recorded before the model sees it, so a state taken after the piece was written covers all that is in it.
    const { safeText, unknownLinks, taskState } = await checks.links(context + text);
    if (passed?.taskState !== taskState || Date.now() - passed.atMs > MAX_CHECK_AGE_MS) {
      if (!(yield* passes(checks))) return;
      passed = { taskState, atMs: Date.now() };
    }
    yield { allowed: true, text: safeText.slice(context.length), unknownLinks };
  }
}
