import * as z from "zod";
import { CONVERSATION_ID } from "../../domain/facts.js";
import type { Found, Observations } from "../../domain/probe.js";
import { type Fetched, fail, ok } from "../../domain/result.js";
import { canvasesOf } from "../description.js";
import { INVALID_ACTION_TOKEN } from "../error-codes.js";
import { lookUpPerson } from "../people.js";
import type { Session } from "../session.js";
import { askChannels, askInfo, type Entry, probeDm, probeOwnList, probeUnjoined } from "./conversations.js";
import { type Network, probeMessages } from "./messages.js";

const TIMED_LOOKUPS = 10;
/** A lookup that takes longer is sent again, which costs allowance. */
const SLOW_MS = 1_000;
/** Every network has a slow call now and then. */
const SLOW_LOOKUPS_ALLOWED = 2;

async function findChannel(session: Session, given: string): Promise<Fetched<Entry>> {
  if (CONVERSATION_ID.test(given)) return askInfo(session.bot.api, given);
  const list = await askChannels(session);
  if (!list.ok) return list;
  const entry = list.value.entries.find(({ name }) => name === given.replace(/^#/, "").toLowerCase());
  return entry ? askInfo(session.bot.api, entry.id) : fail({ kind: "no_access" });
}

async function timeLookups({ bot, site }: Session): Promise<{ lookupsMs: number[]; found: Found<"lookup_time"> }> {
  const lookupsMs: number[] = [];
  let slow = 0;
  while (lookupsMs.length < TIMED_LOOKUPS && slow <= SLOW_LOOKUPS_ALLOWED) {
    const startedAtMs = performance.now();
    const person = await lookUpPerson(bot.api, site, bot.userId);
    const tookMs = Math.round(performance.now() - startedAtMs);
    // A timeout is a measurement. Any other fault is not.
    if (!person.ok && tookMs <= SLOW_MS) return { lookupsMs, found: person };
    lookupsMs.push(tookMs);
    if (tookMs > SLOW_MS) slow++;
  }
  return { lookupsMs, found: ok(slow > SLOW_LOOKUPS_ALLOWED ? "slow" : "quick") };
}

const Hits = z.object({
  results: z.object({ messages: z.array(z.object({ channel_id: z.string(), message_ts: z.string() })).default([]) }),
});

/** Only a read account can really search. The bot has no action token here, so its refusal is all that can be seen. */
async function probeSearch({ account, bot }: Session, channel: string): Promise<Found<"search">> {
  const { api } = account?.scopes.includes("search:read.public") ? account : bot;
  const params = { query: `in:<#${channel}>`, channel_types: "public_channel", sort: "timestamp", limit: 5 };
  const hits = await api.call("assistant.search.context", params, Hits);
  if (!hits.ok) {
    if (hits.error.kind !== "final") return hits;
    return ok(hits.error.reason === INVALID_ACTION_TOKEN ? "needs_action_token" : "turned_off");
  }
  const { messages } = hits.value.results;
  if (messages.length === 0) return ok("no_hits");
  return ok(messages.every(({ channel_id }) => channel_id === channel) ? "found" : "unfiltered");
}

/** Tries what readgate assumes of Slack, in at most 40 reads. Each is sent once, and none waits its turn. */
export async function probe(session: Session, network: Network, given: string): Promise<Fetched<Observations>> {
  const channel = await findChannel(session, given);
  if (!channel.ok) return channel;
  const { id, is_member, is_im, is_mpim } = channel.value;
  if (is_member === false || is_im || is_mpim) return fail({ kind: "no_access" });
  const { lookupsMs, found: lookup_time } = await timeLookups(session);
  return ok({
    found: {
      ...(await probeMessages(session.bot, network, id, canvasesOf(channel.value.properties)[0])),
      ...(await probeOwnList(session, channel.value)),
      list_unjoined: await probeUnjoined(session),
      dm_flags: await probeDm(session),
      search: await probeSearch(session, id),
      lookup_time,
    },
    lookupsMs,
    grid: session.site.enterpriseId !== undefined,
  });
}
