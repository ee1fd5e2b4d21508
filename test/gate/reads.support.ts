import { expect, onTestFinished, vi } from "vitest";
import { cursorIn, inProcess, type WorldOptions } from "../support/server.js";
import { sqlite } from "../support/stores.js";

export const REFUSED = { error: "refused", text: "I can't read that thread." };
export const OUT_OF_SCOPE = { error: "out_of_scope" };

/** A server, and Dana's run in her DM under the workspace scope, unless `run` says otherwise. */
export async function reading(run: object = {}, options: WorldOptions = {}) {
  const server = await inProcess(options);
  const rows = (sql: string) => sqlite.rows(server.env.READGATE_STORE, sql);
  return {
    ...server,
    ...(await server.open({ scope: "workspace", origin_is_source: false, ...run })),
    rows,
    receipts: async () =>
      (await rows("SELECT detail FROM receipts ORDER BY seq")).map(({ detail }) => JSON.parse(detail)),
    marked: async () => (await rows("SELECT DISTINCT source FROM markers ORDER BY source")).map(({ source }) => source),
    audit: () => server.decisions.map(({ source, rule }) => `${source ?? "-"} ${rule}`),
    calls: (method: string) => server.sandbox.calls.filter((call) => call.method === method).map((call) => call.params),
  };
}

/** Stops the clock. The function that it returns moves it. */
export function stopClock(atMs = Date.now()) {
  let nowMs = atMs;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => nowMs);
  onTestFinished(() => spy.mockRestore());
  return (ms: number) => {
    nowMs += ms;
  };
}

export const headerOf = (text: string) => text.split("\n")[0];

/** The lines after the fence, with any cursor as `…`. */
export const notesOf = (text: string) =>
  text
    .split(/^\[\/quote \w{8}\]$/m)[1]
    .replace(/cursor [\w-]+$/, "cursor …")
    .split("\n")
    .slice(1);

/** Follows the cursors to their end. Every page must succeed and fit. */
export async function pagesOf(read, tool: string, args: object): Promise<string[]> {
  const pages = [];
  let cursor: string | undefined;
  do {
    const { text, error } = await read(tool, { ...args, cursor });
    expect(error, text).toBeUndefined();
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(32_000);
    expect(pages.push(text)).toBeLessThan(200);
    cursor = cursorIn(text);
  } while (cursor);
  return pages;
}

export const range = (length: number) => Array.from({ length }, (_, index) => index);
export const padded = (index: number) => String(index).padStart(5, "0");

export const NO_DIRECTORY = { error: "refused", text: "I can't look up people, channels or emoji for this request." };
export const LATER = { error: "retry_later", text: "Nothing was read. Try again in 5 s.", retryAfter: 5 };

/** The methods that give facts, and no content. */
export const LOOKUPS = [
  "users.info",
  "users.conversations",
  "conversations.info",
  "conversations.members",
  "users.list",
];
