// The methods with which a host under test posts. They need `chat:write`, and readgate never calls them.
import { randomInt } from "node:crypto";
import type { Conversation } from "../workspace/conversation.js";
import {
  type ApiRequest,
  type Methods,
  type Posted,
  requireReader,
  requireScope,
  SlackError,
  seenConversation,
} from "./request.js";

/** A Block Kit block, or an element inside one. */
interface SlackBlock {
  type?: string;
  text?: string | SlackBlock;
  name?: string;
  value?: string;
  action_id?: string;
  elements?: SlackBlock[];
  rows?: SlackBlock[][];
}

const MAX = { blocks: 50, textCharacters: 3_000, valueCharacters: 2_000, tables: 1, rows: 100 };
/** These hold a line of text. Other parts hold blocks, or parts that stand one under another. */
const INLINE = /^rich_text_(?:section|quote|preformatted)$/;

const childrenOf = ({ text, elements, rows }: SlackBlock): SlackBlock[] =>
  elements ?? rows?.flat() ?? (typeof text === "object" ? [text] : []);
const allIn = (parts: SlackBlock[]): SlackBlock[] => parts.flatMap((part) => [part, ...allIn(childrenOf(part))]);

function wordsOf(part: SlackBlock): string {
  if (typeof part.text === "string") return part.text;
  if (part.type === "emoji") return `:${part.name}:`;
  if (part.rows) return part.rows.map((row) => row.map(wordsOf).join(" | ")).join("\n");
  const words = childrenOf(part)
    .map(wordsOf)
    .join(INLINE.test(part.type ?? "") ? "" : "\n");
  return part.type === "button" ? `[${words}]` : words;
}

/** The words that a reader sees in a message's blocks. */
export const shownIn = (blocks: object[]): string => blocks.map(wordsOf).join("\n");

const breaksLimits = ({ type, text, value = "", elements, rows = [] }: SlackBlock): boolean =>
  text === "" ||
  (typeof text === "string" && type !== "markdown" && text.length > MAX.textCharacters) ||
  value.length > MAX.valueCharacters ||
  elements?.length === 0 ||
  rows.length > MAX.rows;

function parseBlocks(json: string | undefined): { blocks: SlackBlock[]; parts: SlackBlock[] } {
  try {
    const blocks: SlackBlock[] = JSON.parse(json ?? "[]");
    return { blocks, parts: allIn(blocks) };
  } catch {
    throw new SlackError("invalid_blocks_format");
  }
}

function readPost(
  request: ApiRequest,
): { conversation: Conversation; blocks: SlackBlock[] } & Pick<Posted, "shown" | "buttons"> {
  requireScope(request, "chat:write");
  const { params } = request;
  const conversation = requireReader(request, seenConversation(request, params.channel));
  const { blocks, parts } = parseBlocks(params.blocks);
  if (!params.text && blocks.length === 0) throw new SlackError("no_text");
  if (conversation.settings.archived) throw new SlackError("is_archived");
  const tables = blocks.filter(({ type }) => type === "table");
  if (blocks.length > MAX.blocks || tables.length > MAX.tables || parts.some(breaksLimits))
    throw new SlackError("invalid_blocks");
  const buttons = parts.flatMap(({ type, action_id = "", value = "" }) =>
    type === "button" ? { actionId: action_id, value } : [],
  );
  return { conversation, blocks, buttons, shown: blocks.length > 0 ? shownIn(blocks) : String(params.text) };
}

export const POSTING_METHODS: Methods = {
  "chat.postMessage"(request) {
    const { workspace, caller, params } = request;
    const { conversation, blocks, ...seen } = readPost(request);
    const { text, thread_ts } = params;
    const thread = thread_ts !== undefined && conversation.messages.has(thread_ts) ? { thread_ts } : {};
    const ts = workspace.addMessage(conversation.id, {
      user: caller.user,
      text,
      ...(blocks.length > 0 && { blocks }),
      ...thread,
    });
    request.onPost?.({ params, ts, ...seen });
    return { channel: conversation.id, ts };
  },

  "chat.postEphemeral"(request) {
    const { params } = request;
    const { conversation, blocks: _blocks, ...seen } = readPost(request);
    const { user = "", thread_ts } = params;
    if (!conversation.members.has(user)) throw new SlackError("user_not_in_channel");
    // Slack accepts an ephemeral message for a thread that has no replies yet, and then does not draw it.
    const visible = thread_ts === undefined || conversation.threads.has(thread_ts);
    const ts = `${Math.floor(Date.now() / 1000)}.${String(randomInt(1e6)).padStart(6, "0")}`;
    request.onPost?.({ params, ts, ...seen, ephemeral: { user, visible } });
    return { message_ts: ts };
  },

  /** Stands in for the `response_url` of a button. It is no method of Slack's. */
  "sandbox.respond"({ params, onDelete }) {
    if (params.delete_original === "true") onDelete?.(params.ts ?? "");
    return {};
  },
};
