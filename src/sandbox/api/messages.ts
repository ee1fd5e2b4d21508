import { TS } from "../../domain/facts.js";
import { compareTs } from "../../domain/ts.js";
import { type Conversation, parentOf } from "../workspace/conversation.js";
import { botIdOf } from "../workspace/directory.js";
import type { Raw, StoredMessage } from "../workspace/seeds.js";
import { type Bound, Timeline } from "../workspace/timeline.js";
import { fileJson } from "./files.js";
import { type PageSizes, pageSize, readCursor, writeCursor } from "./paging.js";
import { OTHER_TEAM, teamOf } from "./people.js";
import {
  type ApiRequest,
  isTrue,
  type Methods,
  requireReader,
  SlackError,
  scopedConversation,
  seenConversation,
} from "./request.js";

const UNTHREADABLE = new Set(["channel_join", "channel_leave", "group_join", "group_leave"]);
const REPLY_USERS_SHOWN = 5;

function authorFields(request: ApiRequest, { user }: StoredMessage): Raw {
  const { workspace } = request;
  const author = workspace.users.get(user ?? "");
  if (!author) return {};
  if (author.kind === "external") return { team: OTHER_TEAM, user_team: OTHER_TEAM, source_team: OTHER_TEAM };
  if (author.kind !== "bot") return { team: teamOf(request, author) };
  const id = botIdOf(author.id);
  const app_id = `A${id.slice(1)}`;
  return { team: workspace.team.id, bot_id: id, app_id, bot_profile: { id, app_id, name: author.name ?? author.id } };
}

function threadFields(request: ApiRequest, conversation: Conversation, message: StoredMessage): Raw {
  const parentTs = parentOf(message);
  if (parentTs !== undefined) {
    const parent = conversation.messages.get(parentTs);
    const embeds = parent && message.subtype === "thread_broadcast" && parentOf(parent) === undefined;
    return { parent_user_id: parent?.user, root: embeds ? messageJson(request, conversation, parent) : undefined };
  }
  const replies = conversation.threads.get(message.ts)?.messages;
  if (!replies) return {};
  const authors = conversation.repliers(message.ts);
  return {
    thread_ts: message.ts,
    reply_count: replies.length,
    reply_users_count: authors.length,
    reply_users: authors.slice(0, REPLY_USERS_SHOWN),
    latest_reply: replies.at(-1)?.ts,
  };
}

export function messageJson(request: ApiRequest, conversation: Conversation, message: StoredMessage): Raw {
  return {
    type: "message",
    text: "",
    ...authorFields(request, message),
    ...threadFields(request, conversation, message),
    pinned_to: conversation.pins.has(message.ts) ? [conversation.id] : undefined,
    ...message,
    files: message.files?.map((file) =>
      typeof file === "string" ? fileJson(request, request.workspace.file(file)) : file,
    ),
  };
}

/** Slack takes whole seconds too, and reads 0 as no bound. */
function readBound({ params }: ApiRequest, name: "oldest" | "latest"): Bound | undefined {
  const value = params[name];
  if (!value) return undefined;
  const [, seconds, fraction = ""] = /^(\d{1,12})(?:\.(\d{0,9}))?$/.exec(value) ?? [];
  if (seconds === undefined) throw new SlackError(`invalid_ts_${name}`);
  if (Number(value) === 0) return undefined;
  return { ts: `${Number(seconds)}.${fraction.padEnd(6, "0").slice(0, 6)}`, inclusive: isTrue(params.inclusive) };
}

interface Walk {
  oldest?: Bound;
  latest?: Bound;
  forward: boolean;
  hiddenBefore?: string;
}

/** One page, oldest first. A cursor holds only a position, so bounds that are not sent again no longer apply. */
function walk(
  request: ApiRequest,
  sizes: PageSizes,
  timeline: Timeline,
  { oldest, latest, forward, hiddenBefore }: Walk,
) {
  const size = pageSize(request, sizes);
  const cursor = readCursor(request, "next_ts", TS);
  const shown = hiddenBefore === undefined ? 0 : timeline.start({ ts: hiddenBefore, inclusive: true });
  let start = Math.max(timeline.start(oldest), shown);
  let end = timeline.end(latest);
  if (cursor !== undefined && forward) start = Math.max(start, timeline.start({ ts: cursor, inclusive: true }));
  if (cursor !== undefined && !forward) end = Math.min(end, timeline.end({ ts: cursor, inclusive: true }));
  const from = forward ? start : Math.max(start, end - size);
  const to = forward ? Math.min(end, start + size) : end;
  const next = end - start > size ? timeline.messages[forward ? to : from - 1] : undefined;
  return {
    page: timeline.messages.slice(from, to),
    has_more: next !== undefined,
    is_limited: timeline.start(oldest) < shown ? true : undefined,
    response_metadata: next && { next_cursor: writeCursor("next_ts", next.ts) },
  };
}

export const MESSAGE_METHODS: Methods = {
  "conversations.history"(request) {
    const conversation = requireReader(request, scopedConversation(request, "history"));
    const oldest = readBound(request, "oldest");
    const latest = readBound(request, "latest");
    const { page, ...rest } = walk(request, { usual: 100, most: 999 }, conversation.history, {
      oldest,
      latest,
      forward: oldest !== undefined && latest === undefined,
      hiddenBefore: conversation.settings.hiddenBefore,
    });
    const messages = page.reverse().map((message) => messageJson(request, conversation, message));
    return { messages, pin_count: conversation.pins.size, ...rest };
  },

  "conversations.replies"(request) {
    const conversation = requireReader(request, scopedConversation(request, "history"));
    const asked = conversation.messages.get(request.params.ts ?? "");
    const hidden = asked && compareTs(asked.ts, conversation.settings.hiddenBefore ?? "") < 0;
    if (!asked || hidden || UNTHREADABLE.has(asked.subtype ?? "")) throw new SlackError("thread_not_found");
    // A reply has no thread of its own, so its ts gives that reply alone.
    const replies = conversation.threads.get(asked.ts) ?? new Timeline();
    const oldest = readBound(request, "oldest");
    const { page, ...rest } = walk(request, { usual: 1000, most: 1000 }, replies, {
      oldest,
      latest: readBound(request, "latest"),
      forward: request.replyOrder !== "newest_first" || oldest !== undefined,
    });
    return { messages: [asked, ...page].map((message) => messageJson(request, conversation, message)), ...rest };
  },

  "chat.getPermalink"(request) {
    const { id, messages } = seenConversation(request, request.params.channel);
    const message = messages.get(request.params.message_ts ?? "");
    if (!message) throw new SlackError("message_not_found");
    return { channel: id, permalink: request.workspace.permalink(id, message.ts) };
  },
};
