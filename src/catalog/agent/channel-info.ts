import {
  agentTool,
  answer,
  join,
  MAX_BODY_BYTES,
  type Optional,
  type Outcome,
  ok,
  type Quoted,
  type Slack,
  type Source,
  say,
  type Words,
} from "../api.js";
import { extend, FACT_SCOPES } from "../scopes.js";
import * as z from "../shapes.js";
import { bytesOf, Cursors, cutNote, firstThatFit, underDates } from "./common/paging.js";

const SECTIONS = ["bookmarks", "pins", "members"] as const;

/** As many as the name lookups of one minute. */
const MEMBERS_PAGE = 50;
const MAX_ITEM_BYTES = 2_500;

/** Which of the wanted sections, how far into it, and for members, Slack's cursor of the page. */
const Position = z.tuple([z.CursorOffset, z.CursorOffset, z.string().nullish()]);

interface SectionQuery {
  source: Source;
  from: number;
  cursor?: string;
  maxBytes: number;
}

interface Section {
  lines: Quoted[];
  notes: readonly Optional<Words>[];
  next?: [from: number, cursor?: string];
}

const heading = (title: Words, total?: number): Words =>
  join([title, total !== undefined && say.aside(say.number(total))], " ");

const thatFit = (lines: Quoted[], maxBytes: number): Quoted[] => firstThatFit(lines, maxBytes, (line) => [line]);

async function bookmarks(slack: Slack, { source, from, maxBytes }: SectionQuery): Promise<Outcome<Section>> {
  const all = await source.bookmarks();
  if (!all.ok) return all;
  const quote = await slack.quoter();
  const items = all.value.slice(from).map((bookmark) => quote.bookmark(bookmark, MAX_ITEM_BYTES));
  const lines = thatFit(items, maxBytes);
  return ok({
    lines: [heading(say.bookmarksHeading, all.value.length), ...lines],
    notes: [],
    next: lines.length < items.length ? [from + lines.length] : undefined,
  });
}

async function pins(slack: Slack, { source, from, maxBytes }: SectionQuery): Promise<Outcome<Section>> {
  const all = await source.pins();
  if (!all.ok) return all;
  const messages = all.value.messages.slice(from);
  const { others } = all.value;
  const quote = await slack.quoter({ messages });
  const items = messages.map((message) => quote.message(message, { link: source, maxBytes: MAX_ITEM_BYTES }));
  const lines = firstThatFit(items, maxBytes, ({ dayLine, line }) => [dayLine, line]);
  return ok({
    lines: [heading(say.pinsHeading, all.value.messages.length + others), ...underDates(lines)],
    notes: [cutNote(lines), ...quote.notes, others > 0 && say.otherPins(others)],
    next: lines.length < items.length ? [from + lines.length] : undefined,
  });
}

async function members(slack: Slack, { source, from, cursor, maxBytes }: SectionQuery): Promise<Outcome<Section>> {
  const page = await source.members(cursor);
  if (!page.ok) return page;
  const { items, next: nextPage } = page.value;
  const people = items.slice(from, from + MEMBERS_PAGE);
  const quote = await slack.quoter({ members: people });
  const lines = thatFit(
    people.map((member) => join([say.bullet, quote.member(member)], " ")),
    maxBytes,
  );
  const end = from + lines.length;
  return ok({
    lines: [heading(say.membersHeading, cursor || nextPage ? undefined : items.length), ...lines],
    notes: quote.notes,
    next: end < items.length ? [end, cursor] : nextPage === undefined ? undefined : [0, nextPage],
  });
}

const SECTION_READS = { bookmarks, pins, members };

export const slackChannelInfo = agentTool({
  name: "slack_channel_info",
  description: "Read a channel's topic and purpose, and what include names.",
  scopes: extend(FACT_SCOPES, { optional: ["pins:read", "bookmarks:read"] }),
  takes: { channel: "required", include: "optional", cursor: "optional" },
  async run(args, slack) {
    const authorized = await slack.authorize();
    if (!authorized.ok) return authorized;
    const source = authorized.value;
    const wanted = SECTIONS.filter((section) => args.include?.includes(section));
    const cursors = new Cursors(slack, Position, "channel-info", source.id, wanted);
    const position = cursors.read(args.cursor);
    if (!position.ok) return position;
    const described = await source.description();
    if (!described.ok) return described;

    const quote = await slack.quoter(position.value ? {} : { descriptions: [described.value] });
    const body = [quote.channel(source.conversation)];
    const notes: Optional<Words>[] = [...quote.notes];
    if (!position.value) {
      body.push(...quote.description(described.value, MAX_ITEM_BYTES));
      notes.push(described.value.canvases.length > 0 && say.howToReadCanvas);
    }
    const [first = 0, from = 0, cursor] = position.value ?? [];
    for (const [at, name] of [...wanted.entries()].slice(first)) {
      const start = at === first ? { from, cursor: cursor ?? undefined } : { from: 0 };
      const section = await SECTION_READS[name](slack, { source, maxBytes: MAX_BODY_BYTES - bytesOf(body), ...start });
      if (!section.ok) {
        // A section that Slack will never give must not cost the others.
        if (section.error.code !== "unreadable") return section;
        notes.push(say.sectionNotRead(say[name], quote.why(section.error)));
        continue;
      }
      const { lines, next } = section.value;
      body.push(...lines);
      notes.push(...section.value.notes, next && cursors.note(say.moreLeftOut(say[name]), [at, ...next]));
      if (next) break;
    }
    const zone = wanted.includes("pins") ? quote.zone : undefined;
    return answer({ header: [say.channel, quote.link(source)], body, notes, zone });
  },
});
