import * as z from "zod";
import type { Found } from "../../domain/probe.js";
import { type Fetched, ok } from "../../domain/result.js";
import { compareTs } from "../../domain/ts.js";
import type { Api } from "../api.js";
import type { FileDeps } from "../files/content.js";
import { download } from "../files/download.js";
import type { Login } from "../session.js";
import type { Observed } from "./conversations.js";

const FIRST_PAGE = 200;
const REDUCED_PAGE = 15;
/** Asking for so few makes a short thread show which end Slack starts from. */
const SMALL_PAGE = 2;
const MIN_MESSAGES = 2 * SMALL_PAGE + 1;
const MAX_DOWNLOAD_BYTES = 1_000_000;

const File = z.object({
  id: z.string().optional(),
  filetype: z.string().optional(),
  mode: z.string().optional(),
  url_private: z.string().optional(),
  size: z.number().optional(),
  mimetype: z.string().optional(),
});

/** No field that holds a message's text is kept. */
const Page = z.object({
  has_more: z.boolean().optional(),
  messages: z.array(
    z.object({
      ts: z.string(),
      reply_count: z.number().default(0),
      latest_reply: z.string().optional(),
      files: z.array(File).catch([]),
    }),
  ),
});
type Page = z.infer<typeof Page>;

const holds = (page: Page, ts: string): boolean => page.messages.some((message) => message.ts === ts);

const judged = <T>(page: Fetched<Page>, judge: (page: Page) => T): Fetched<T> =>
  page.ok ? ok(judge(page.value)) : page;

async function probeHistory(api: Api, channel: string, first: Page): Promise<Observed<"rate_tier" | "history_order">> {
  const stamps = first.messages.map(({ ts }) => ts).sort(compareTs);
  const [oldest, latest = ""] = [stamps[0], stamps.at(-1)];
  const bounds = { oldest, latest, inclusive: true };
  const second = await api.call("conversations.history", { channel, ...bounds, limit: SMALL_PAGE }, Page);
  const wasLimited = !second.ok && second.error.kind === "rate_limited";
  const wasCut = first.has_more && stamps.length <= REDUCED_PAGE;
  const tier: Found<"rate_tier"> = wasCut ? ok("short_pages") : judged(second, () => "full");
  return {
    rate_tier: wasLimited ? ok("limited") : tier,
    history_order:
      stamps.length < MIN_MESSAGES
        ? ok("few_messages")
        : judged(second, (page) => (holds(page, latest) ? "newest" : "other")),
  };
}

async function probeThread(
  api: Api,
  channel: string,
  { messages }: Page,
): Promise<Observed<"thread_order" | "thread_paging" | "reply_lookup">> {
  const [parent] = messages.toSorted((a, b) => b.reply_count - a.reply_count);
  const newest = parent?.latest_reply;
  if (!newest || parent.reply_count < MIN_MESSAGES) {
    return { thread_order: ok("no_thread"), thread_paging: ok("no_thread"), reply_lookup: ok("no_thread") };
  }
  const replies = (params: { ts: string; oldest?: string }): Promise<Fetched<Page>> =>
    api.call("conversations.replies", { channel, limit: SMALL_PAGE, ...params }, Page);
  const isForward = (page: Page): boolean => !page.has_more || !holds(page, newest);
  return {
    thread_order: judged(await replies({ ts: parent.ts }), (page) => {
      if (!page.has_more) return "one_page";
      return holds(page, newest) ? "newest_first" : "oldest_first";
    }),
    thread_paging: judged(await replies({ ts: parent.ts, oldest: parent.ts }), (page) =>
      isForward(page) ? "forward" : "other",
    ),
    reply_lookup: await replies({ ts: newest }).then((page) =>
      !page.ok && page.error.kind === "not_found"
        ? ok("missing")
        : judged(page, (found) => (holds(found, newest) ? "found" : "missing")),
    ),
  };
}

export type Network = Pick<FileDeps, "apiUrl" | "http">;

async function probeFile({ token, scopes }: Login, network: Network, { messages }: Page): Promise<Found<"file_hosts">> {
  const file = messages.flatMap(({ files }) => files).find(({ mode, url_private }) => mode === "hosted" && url_private);
  if (!file?.url_private) return ok("no_file");
  const expected = { sizeBytes: file.size, html: file.mimetype === "text/html" };
  const request = { url: file.url_private, maxBytes: MAX_DOWNLOAD_BYTES, expected };
  const bytes = await download({ token, ...network }, request);
  if (bytes.ok) return ok(bytes.value === "foreign_host" ? "foreign_host" : "downloaded");
  return bytes.error.kind === "missing_scope" && scopes.includes("files:read") ? ok("sign_in") : bytes;
}

const READS = {
  canvas: (api: Api, canvas_id: string) =>
    api.call("canvases.getContent", { canvas_id, content_type: "markdown" }, z.object({ content: z.string() })),
  list: (api: Api, list_id: string) =>
    api.call("slackLists.items.list", { list_id, limit: 1 }, z.object({ items: z.array(z.object({})) })),
};

async function probeContent(api: Api, kind: keyof typeof READS, file?: string): Promise<Found<typeof kind>> {
  if (!file) return ok("none");
  const answer = await READS[kind](api, file);
  if (answer.ok) return ok("read");
  const { error } = answer;
  if (error.kind === "unavailable") return error.cause === "malformed" ? ok("other_form") : answer;
  return error.kind === "rate_limited" || error.kind === "missing_scope" ? answer : ok("refused");
}

type FromMessages = "rate_tier" | "history_order" | "thread_order" | "thread_paging" | "reply_lookup" | "file_hosts";

/** Two history calls, three for a thread, one download, and one call each for a canvas and a list. */
export async function probeMessages(
  bot: Login,
  network: Network,
  channel: string,
  ownCanvas?: string,
): Promise<Observed<FromMessages | "canvas" | "list">> {
  const first = await bot.api.call("conversations.history", { channel, limit: FIRST_PAGE }, Page);
  if (!first.ok) {
    const rate_tier = first.error.kind === "rate_limited" ? ok("limited" as const) : first;
    const thread = { thread_order: first, thread_paging: first, reply_lookup: first };
    return { rate_tier, history_order: first, ...thread, file_hosts: first, canvas: first, list: first };
  }
  const files = first.value.messages.flatMap(({ files }) => files);
  const idOf = (type: string): string | undefined => files.find(({ filetype }) => filetype === type)?.id;
  return {
    ...(await probeHistory(bot.api, channel, first.value)),
    ...(await probeThread(bot.api, channel, first.value)),
    file_hosts: await probeFile(bot, network, first.value),
    canvas: await probeContent(bot.api, "canvas", idOf("quip") ?? ownCanvas),
    list: await probeContent(bot.api, "list", idOf("list")),
  };
}
