import * as z from "zod";
import { DIRECTORY } from "../../domain/facts.js";
import { type Outcome, refused } from "../../domain/failure.js";
import type { Sighting } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import { fence, MAX_BODY_BYTES, titleOf } from "../../quote/fence.js";
import { channelLine, personName, spansText } from "../../quote/message.js";
import { byteLength, cleanLine, cleanName, fitLines, shorten } from "../../quote/text.js";
import { cutNotes, lineOf, underDates } from "../../quote/transcript.js";
import { type Answer, type Call, digestsOf, LISTING, type Reading } from "../call.js";
import { CursorOffset, Cursors } from "../cursor.js";
import { enterChannel } from "../enter.js";
import { nameAll, zoneOf } from "../names.js";
import type { Cleared } from "../wave.js";

export const SECTIONS = ["bookmarks", "pins", "members"] as const;
type SectionName = (typeof SECTIONS)[number];

/** As many as the name lookups of one minute. */
const MEMBERS_PAGE = 50;
const MAX_ITEM_BYTES = 2_500;

export interface ChannelInfoArguments {
  channel: string;
  include?: SectionName[];
  cursor?: string;
}

/** A section, how far into it, and for members, Slack's cursor of the page. */
const Position = z.tuple([z.enum(SECTIONS), CursorOffset, z.string().optional()]);
type Position = z.infer<typeof Position>;

interface Ask {
  cleared: Cleared;
  sighting: Sighting;
  from: number;
  cursor?: string;
  maxBytes: number;
}

interface Part {
  lines: string[];
  readings: Reading[];
  notes: string[];
  next?: Position;
}

async function about(call: Call, cleared: Cleared, { conversation: { topic, purpose } }: Sighting): Promise<Part> {
  const named = await nameAll(call, cleared, { spans: [...topic, ...purpose] });
  const fields = Object.entries({ Topic: topic, Purpose: purpose }).flatMap(([field, spans]) =>
    spans.length > 0 ? `${field}: ${shorten(spansText(spans, named), MAX_ITEM_BYTES)}` : [],
  );
  return { lines: [channelLine(cleared.source), ...fields], readings: named.readings, notes: named.notes };
}

async function bookmarks(call: Call, { cleared, from, maxBytes }: Ask): Promise<Fetched<Part>> {
  const all = await call.parts.workspace.fetchBookmarks(cleared.source);
  if (!all.ok) return all;
  const items = all.value
    .slice(from)
    .map(({ title, url }) => `- ${cleanLine(`${title} ${url ?? ""}`.trim(), MAX_ITEM_BYTES)}`);
  const lines = fitLines(items, maxBytes);
  const next: Position | undefined = lines.length < items.length ? ["bookmarks", from + lines.length] : undefined;
  return ok({ lines: [`Bookmarks (${all.value.length})`, ...lines], readings: [], notes: [], next });
}

async function pins(call: Call, { cleared, from, maxBytes }: Ask): Promise<Fetched<Part>> {
  const { workspace } = call.parts;
  const all = await workspace.fetchPins(cleared.source);
  if (!all.ok) return all;
  const messages = all.value.messages.slice(from);
  const { others } = all.value;
  const named = await nameAll(call, cleared, { messages });
  const items = messages.map((message) =>
    lineOf({ message, permalink: workspace.permalink(cleared.source.id, message) }, named, MAX_ITEM_BYTES),
  );
  const dated = items.map(({ day, text }) => `${day}\n${text}`);
  const lines = items.slice(0, fitLines(dated, maxBytes).length);
  const receipt = { kind: "pins", items: digestsOf(messages.slice(0, lines.length)) } as const;
  return ok({
    lines: [`Pins (${all.value.messages.length + others})`, ...underDates(lines)],
    readings: [{ cleared, receipt }, ...named.readings],
    notes: [
      ...cutNotes(lines),
      ...named.notes,
      ...(others > 0 ? [`Pins without a message, not shown: ${others}.`] : []),
    ],
    next: lines.length < items.length ? ["pins", from + lines.length] : undefined,
  });
}

/** Who is in the source is a fact of the source. Their names are the directory's. */
async function members(call: Call, { cleared, sighting, from, cursor, maxBytes }: Ask): Promise<Fetched<Part>> {
  const page = cursor
    ? await call.parts.workspace.members(cleared.source.id, sighting.credential, cursor)
    : ok(sighting.members);
  if (!page.ok) return page;
  const { items, next: nextPage } = page.value;
  const ids = items.slice(from, from + MEMBERS_PAGE);
  const directory = await call.wave.judge(DIRECTORY);
  const named = directory.allow
    ? await nameAll(call, cleared, { spans: ids.map((person) => ({ person })) })
    : undefined;
  const lines = fitLines(
    ids.map((id) => `- ${named?.names.has(id) ? `${personName(id, named.names)} · ` : ""}${cleanName(id)}`),
    maxBytes,
  );
  const end = from + lines.length;
  const later: Position | undefined = nextPage === undefined ? undefined : ["members", 0, nextPage];
  return ok({
    lines: [cursor || nextPage ? "Members" : `Members (${items.length})`, ...lines],
    readings: directory.allow ? [{ cleared: directory }] : [],
    notes: named?.notes ?? ["Members are shown by id: names cannot be listed for this request."],
    next: end >= items.length ? later : cursor ? ["members", end, cursor] : ["members", end],
  });
}

const SECTION_READS = { bookmarks, pins, members };

export async function readChannelInfo(call: Call, args: ChannelInfoArguments): Promise<Outcome<Answer>> {
  const entered = await enterChannel(call, args.channel);
  if (!entered.ok) return entered;
  const cleared = entered.value;
  const { source, sighting } = cleared;
  if (!sighting) return call.stop(source.id, "fetch-failed", refused());
  const wanted = SECTIONS.filter((section) => args.include?.includes(section));
  const cursors = new Cursors(Position, "channel-info", source.id, wanted);
  const position = cursors.read(args.cursor);
  if (!position.ok) return call.releaseFailure(cleared, position);

  const [first, from = 0, cursor] = position.value ?? [];
  const parts = first ? [] : [await about(call, cleared, sighting)];
  let next: Position | undefined;
  for (const section of wanted.slice(first ? wanted.indexOf(first) : 0)) {
    const maxBytes = MAX_BODY_BYTES - byteLength(parts.flatMap(({ lines }) => lines).join("\n"));
    const resumed = section === first ? { from, cursor } : { from: 0 };
    const part = await SECTION_READS[section](call, { cleared, sighting, maxBytes, ...resumed });
    if (!part.ok) return call.explainFault(cleared, part.error, `page of ${section}. Start again without a cursor`);
    parts.push(part.value);
    next = part.value.next;
    if (next) break;
  }

  const permalink = call.parts.workspace.permalink(source.id);
  const text = fence({
    header: ["Channel", titleOf(source), permalink],
    body: parts.flatMap(({ lines }) => lines),
    notes: [
      ...new Set(parts.flatMap(({ notes }) => notes)),
      ...(next ? [cursors.note(`More ${next[0]} left out.`, next)] : []),
    ],
    zone: wanted.includes("pins") ? zoneOf(call, cleared) : undefined,
  });
  const readings = [{ cleared, receipt: { ...LISTING, permalink } }, ...parts.flatMap((part) => part.readings)];
  return call.answer(readings, { text });
}
