import type { History, LaterHistory, Window } from "../domain/platform.js";
import { type Fault, type Fetched, fail, isTransient, ok } from "../domain/result.js";
import { compareTs, justAfter, justBefore } from "../domain/ts.js";
import { byTs, type RawMessage, type Reader, readPage, toMessages } from "./messages.js";
import { FULL_PAGE, MAX_PAGES, TOO_MANY_PAGES } from "./paging.js";
import { isNoise } from "./text/index.js";

/** The bound for "no end" lies far in the future, because this machine's clock may be behind Slack's. */
const END_OF_TIME = "9999999999.999999";
/** Joins and leaves are dropped from a page, so a few more messages are asked for than are wanted. */
const SPARE_MESSAGES = 10;
const LATER_PAGE = 200;

export async function fetchHistory(reader: Reader, window: Window, limit: number): Promise<Fetched<History>> {
  const { oldest } = window;
  // Given `oldest` alone, Slack returns the messages nearest to it instead of the newest.
  const latest = window.latest ?? (oldest && END_OF_TIME);
  const kept: RawMessage[] = [];
  let unread = latest ?? END_OF_TIME;
  let limited = false;
  let cursor: string | undefined;

  const whole = (): History => ({ messages: toMessages(reader, kept), limited });
  const partial = (fault?: Fault): History => ({ ...whole(), next: unread, ...(fault && { fault }) });

  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const size = Math.min(FULL_PAGE, Math.max(limit - kept.length + SPARE_MESSAGES, cursor ? LATER_PAGE : 0));
    const page = await readPage(reader, undefined, { oldest, latest, limit: size, cursor });
    if (!page.ok) return cursor && isTransient(page.error) ? ok(partial(page.error)) : page;
    limited ||= page.value.limited;

    for (const raw of page.value.items.sort(byTs).reverse()) {
      if (compareTs(raw.ts, unread) > 0) continue;
      if (oldest && compareTs(raw.ts, oldest) < 0) return ok(whole());
      if (!isNoise(raw)) {
        if (kept.length >= limit) return ok(partial());
        kept.push(raw);
      }
      unread = justBefore(raw.ts);
    }
    cursor = page.value.next;
    if (!cursor || (oldest && compareTs(unread, oldest) < 0)) return ok(whole());
    if (kept.length >= limit) break;
  }
  return ok(partial());
}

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
