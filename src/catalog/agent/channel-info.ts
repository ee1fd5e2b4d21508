import * as z from "zod";
import type { Outcome } from "../../domain/failure.js";
import type { Described } from "../../domain/platform.js";
import { ok } from "../../domain/result.js";
import type { ReadRequest } from "../../gate/access/request.js";
import type { AuthorizedSource } from "../../gate/access/source.js";
import { fence, MAX_BODY_BYTES } from "../../quote/fence.js";
import { channelLine, personName, spansText, titleOf } from "../../quote/message.js";
import { byteLength, cleanLine, cleanName, fitLines, line, shorten } from "../../quote/text.js";
import { type BodyLine, cutNotes, lineOf, textOf, underDates } from "../../quote/transcript.js";
import { CursorOffset, Cursors } from "../cursor.js";
import { Channel, Cursor } from "../fields.js";
import { extend, FACT_SCOPES } from "../scopes.js";
import { agentTool } from "../tool.js";

const SECTIONS = ["bookmarks", "pins", "members"] as const;

/** As many as the name lookups of one minute. */
const MEMBERS_PAGE = 50;
const MAX_ITEM_BYTES = 2_500;

/** A section, how far into it, and for members, Slack's cursor of the page. */
const Position = z.tuple([z.enum(SECTIONS), CursorOffset, z.string().optional()]);
type Position = z.infer<typeof Position>;

interface SectionQuery {
  source: AuthorizedSource;
  from: number;
  cursor?: string;
  maxBytes: number;
}

interface Section {
  lines: BodyLine[];
  notes: string[];
  next?: Position;
}

async function about(
  request: ReadRequest,
  source: AuthorizedSource,
  { topic, purpose, canvases }: Described,
): Promise<Section> {
  const view = await request.view({ spans: [...topic, ...purpose] });
  const fields = Object.entries({ Topic: topic, Purpose: purpose }).flatMap(([field, spans]) =>
    spans.length > 0 ? line`${cleanName(field)}: ${shorten(spansText(spans, view), MAX_ITEM_BYTES)}` : [],
  );
  const files = canvases.map((id) => line`Canvas: ${cleanName(id)}`);
  const notes = canvases.length > 0 ? ["To read a canvas, give slack_file this channel, and its id as file."] : [];
  return { lines: [channelLine(source.conversation), ...fields, ...files], notes: [...view.notes, ...notes] };
}

async function bookmarks(request: ReadRequest, { source, from, maxBytes }: SectionQuery): Promise<Outcome<Section>> {
  const all = await source.bookmarks();
  if (!all.ok) return all;
  const items = all.value
    .slice(from)
    .map(({ title, url }) => line`- ${cleanLine(`${title} ${url ?? ""}`.trim(), MAX_ITEM_BYTES, request)}`);
  const lines = fitLines(items, maxBytes);
  const next: Position | undefined = lines.length < items.length ? ["bookmarks", from + lines.length] : undefined;
  return ok({ lines: [line`Bookmarks (${all.value.length})`, ...lines], notes: [], next });
}

async function pins(request: ReadRequest, { source, from, maxBytes }: SectionQuery): Promise<Outcome<Section>> {
  const all = await source.pins();
  if (!all.ok) return all;
  const messages = all.value.messages.slice(from);
  const { others } = all.value;
  const view = await request.view({ messages });
  const items = messages.map((message) =>
    lineOf({ message, permalink: source.permalink(message) }, view, MAX_ITEM_BYTES),
  );
  const dated = items.map(({ day, text }) => `${day}\n${text}`);
  const lines = items.slice(0, fitLines(dated, maxBytes).length);
  return ok({
    lines: [line`Pins (${all.value.messages.length + others})`, ...underDates(lines)],
    notes: [
      ...cutNotes(lines),
      ...view.notes,
      ...(others > 0 ? [`Pins without a message, not shown: ${others}.`] : []),
    ],
    next: lines.length < items.length ? ["pins", from + lines.length] : undefined,
  });
}

/** Who is in the source is a fact of the source. Their names are the directory's. */
async function members(
  request: ReadRequest,
  { source, from, cursor, maxBytes }: SectionQuery,
): Promise<Outcome<Section>> {
  const page = await source.members(cursor);
  if (!page.ok) return page;
  const { items, next: nextPage } = page.value;
  const ids = items.slice(from, from + MEMBERS_PAGE);
  const { names, notes } = await request.view({ members: ids });
  const lines = fitLines(
    ids.map((id) => (names.has(id) ? line`- ${personName(id, names)} · ${cleanName(id)}` : line`- ${cleanName(id)}`)),
    maxBytes,
  );
  const end = from + lines.length;
  const later: Position | undefined = nextPage === undefined ? undefined : ["members", 0, nextPage];
  return ok({
    lines: [cursor || nextPage ? line`Members` : line`Members (${items.length})`, ...lines],
    notes,
    next: end >= items.length ? later : cursor ? ["members", end, cursor] : ["members", end],
  });
}

const SECTION_READS = { bookmarks, pins, members };

export const slackChannelInfo = agentTool({
  name: "slack_channel_info",
  description: "Read a channel's topic and purpose, and what include names.",
  scopes: extend(FACT_SCOPES, { optional: ["pins:read", "bookmarks:read"] }),
  input: z.strictObject({
    channel: Channel,
    include: z
      .array(z.enum(SECTIONS))
      .refine((names) => names.length <= 10, "too many.")
      .optional(),
    cursor: Cursor,
  }),
  async run(args, request) {
    const authorized = await request.authorize(args.channel);
    if (!authorized.ok) return authorized;
    const source = authorized.value;
    const wanted = SECTIONS.filter((section) => args.include?.includes(section));
    const cursors = new Cursors(Position, "channel-info", source.id, wanted);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const description = await source.description();
    if (!description.ok) return description;

    const [first, from = 0, cursor] = position.value ?? [];
    const sections = first ? [] : [await about(request, source, description.value)];
    let next: Position | undefined;
    for (const name of wanted.slice(first ? wanted.indexOf(first) : 0)) {
      const maxBytes = MAX_BODY_BYTES - byteLength(sections.flatMap(({ lines }) => lines.map(textOf)).join("\n"));
      const resumed = name === first ? { from, cursor } : { from: 0 };
      const section = await SECTION_READS[name](request, { source, maxBytes, ...resumed });
      // A section that Slack will never give must not cost the others.
      const isFinal = !section.ok && section.error.code === "unreadable";
      if (isFinal) sections.push({ lines: [], notes: [`The ${name} were not read. ${section.error.message}`] });
      if (isFinal) continue;
      if (!section.ok) return section;
      sections.push(section.value);
      next = section.value.next;
      if (next) break;
    }

    return ok(
      fence({
        header: ["Channel", titleOf(source.conversation), source.permalink()],
        body: sections.flatMap(({ lines }) => lines),
        notes: [
          ...new Set(sections.flatMap(({ notes }) => notes)),
          ...(next ? [cursors.note(`More ${next[0]} left out.`, next)] : []),
        ],
        zone: wanted.includes("pins") ? source.zone : undefined,
      }),
    );
  },
});
