import type { Conversation } from "../workspace/conversation.js";
import type { Raw, Token } from "../workspace/seeds.js";
import type { Workspace } from "../workspace/workspace.js";

export type Params = Record<string, string | undefined>;

export type ReplyOrder = "oldest_first" | "newest_first";

/** Whether users.conversations lists another person's public channels that the caller is not in. */
export type UnjoinedChannels = "listed" | "omitted";

/** One authenticated call. */
export interface ApiRequest {
  workspace: Workspace;
  caller: Token;
  params: Params;
  /** The sandbox's own origin, which serves files. */
  origin: string;
  replyOrder: ReplyOrder;
  unjoinedChannels: UnjoinedChannels;
  maxPageSize: number;
  onPost?: (posted: Posted) => void;
  onDelete?: (ts: string) => void;
}

/** A message that a host has posted. */
export interface Posted {
  params: Params;
  ts: string;
  /** The words that a reader sees. */
  shown: string;
  buttons: { actionId: string; value: string }[];
  /** For an ephemeral message: who it is for, and whether Slack would draw it. */
  ephemeral?: { user: string; visible: boolean };
}

export type Handler = (request: ApiRequest) => Raw;

/** Ends a call with `ok: false`. The message is Slack's error code. */
export class SlackError extends Error {
  constructor(
    code: string,
    readonly fields: Raw = {},
  ) {
    super(code);
  }
}

export const SCOPE_FAMILY = { public_channel: "channels", private_channel: "groups", mpim: "mpim", im: "im" } as const;

export const isTrue = (value: string | undefined): boolean => value === "true" || value === "1";

export const isBot = ({ workspace, caller }: ApiRequest): boolean => workspace.user(caller.user).kind === "bot";

export function requireScope({ caller }: ApiRequest, ...anyOf: string[]): void {
  if (anyOf.some((scope) => caller.scopes.includes(scope))) return;
  throw new SlackError("missing_scope", { needed: anyOf.join(","), provided: caller.scopes.join(",") });
}

/** An unseen conversation cannot be told from one that does not exist. */
export function seenConversation({ workspace, caller }: ApiRequest, id: string | undefined): Conversation {
  const conversation = workspace.conversations.get(id ?? "");
  if (!conversation?.visibleTo(caller.user)) throw new SlackError("channel_not_found");
  return conversation;
}

/** The call's `channel`, under the scope that its type needs. */
export function scopedConversation(request: ApiRequest, access: "read" | "history"): Conversation {
  requireScope(request, ...Object.values(SCOPE_FAMILY).map((family) => `${family}:${access}`));
  const conversation = seenConversation(request, request.params.channel);
  requireScope(request, `${SCOPE_FAMILY[conversation.type]}:${access}`);
  return conversation;
}

/** A user reads any public channel; a bot only those it is in. */
export const canRead = (request: ApiRequest, conversation: Conversation): boolean =>
  conversation.members.has(request.caller.user) || (conversation.type === "public_channel" && !isBot(request));

export function requireReader(request: ApiRequest, conversation: Conversation): Conversation {
  if (!canRead(request, conversation)) throw new SlackError("not_in_channel");
  return conversation;
}
