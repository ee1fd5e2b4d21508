import * as z from "zod";
import { type Conversation, FILE_ID } from "../domain/facts.js";
import type { Described } from "../domain/platform.js";
import { type Fetched, fail, isTransient, ok } from "../domain/result.js";
import type { ChannelFacts } from "./access/channel-facts.js";
import { toConversation, toListed } from "./conversation.js";
import { asReader, type Session } from "./session.js";
import { parseMrkdwn } from "./text/index.js";

const MAX_CANVASES = 20;

const FileHolder = z
  .object({ file_id: z.string().regex(FILE_ID) })
  .optional()
  .catch(undefined);
const Properties = z.object({
  canvas: FileHolder,
  tabs: z.array(z.object({ type: z.unknown().optional(), data: FileHolder })).catch([]),
});

/** Slack names a channel's first canvas under `canvas`, and later ones among its tabs. */
export function canvasesOf(properties: unknown): string[] {
  const { canvas, tabs = [] } = Properties.safeParse(properties).data ?? {};
  const holders = [canvas, ...tabs.filter(({ type }) => type === "canvas").map(({ data }) => data)];
  return [...new Set(holders.flatMap((holder) => holder?.file_id ?? []))].slice(0, MAX_CANVASES);
}

/** Slack describes any public channel, but a channel that the bot was never invited to is not ours to quote. */
export function fetchDescription(
  session: Session,
  facts: ChannelFacts,
  source: Conversation,
): Promise<Fetched<Described>> {
  return asReader(session, source, async (login) => {
    const { value: raw } = await facts.of(login, source.id);
    if (!raw.ok) return raw;
    const conversation = toConversation(raw.value, login, session);
    if (!conversation.reader) return fail({ kind: "no_access" });
    // A group DM's purpose lists its members, as its name does.
    const notes = !raw.value.is_im && conversation.kind === "channel" ? raw.value : undefined;
    const spans = (text?: string) => (text ? parseMrkdwn(text) : []);
    const [topic, purpose] = [spans(notes?.topic?.value), spans(notes?.purpose?.value)];
    return ok({ ...conversation, topic, purpose, canvases: canvasesOf(raw.value.properties) });
  });
}

/** Every lasting fault becomes `no_access`: a missing Slack scope would tell a private channel from a missing one. */
export async function describeForName(
  session: Session,
  facts: ChannelFacts,
  id: string,
): Promise<Fetched<Conversation>> {
  const { value: raw } = await facts.of(session.bot, id);
  if (raw.ok) return ok(toListed(raw.value, session));
  return isTransient(raw.error) ? raw : fail({ kind: "no_access" });
}
