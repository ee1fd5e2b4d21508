import type { LaterHistory } from "../domain/platform.js";
import { type Fault, type Fetched, fail, isTransient, ok } from "../domain/result.js";
import { compareTs, justAfter } from "../domain/ts.js";
import { SPARE_MESSAGES } from "./history.js";
import { byTs, type RawMessage, type Reader, readPage, toMessages } from "./messages.js";
import { FULL_PAGE, MAX_PAGES, TOO_MANY_PAGES } from "./paging.js";
import { isNoise } from "./text/index.js";

/** The first top-level messages after a ts. Given `oldest` and no `latest`, Slack starts there and pages forward. */
export async function fetchLater(reader: Reader, after: string, wanted: number): Promise<Fetched<LaterHistory>> {
  const bounds = { oldest: justAfter(after), limit: Math.min(FULL_PAGE, wanted + SPARE_MESSAGES) };
  const kept = new Map<string, RawMessage>();
  const read = (hasLater: boolean, fault?: Fault): Fetched<LaterHistory> => {
    const messages = toMessages(reader, [...kept.values()].sort(byTs).slice(0, wanted));
    return ok({ messages, hasLater, ...(fault && { fault }) });
  };

  let page = await readPage(reader, undefined, bounds);
  for (let pages = 1; page.ok; pages++) {
    for (const raw of page.value.items) if (compareTs(raw.ts, after) > 0 && !isNoise(raw)) kept.set(raw.ts, raw);
    const cursor = page.value.next;
    if (!cursor || kept.size >= wanted) return read(Boolean(cursor) || kept.size > wanted);
    page = pages < MAX_PAGES ? await readPage(reader, undefined, { ...bounds, cursor }) : fail(TOO_MANY_PAGES);
  }
  return kept.size > 0 && isTransient(page.error) ? read(true, page.error) : page;
}
