import type { Conversation } from "../workspace/conversation.js";
import type { Token } from "../workspace/directory.js";
import type { Raw } from "../workspace/seeds.js";
import type { Workspace } from "../workspace/workspace.js";

export type Params = Record<string, string | undefined>;

/** The options that change how methods answer. */
export interface MethodOptions {
  /** Whether users.conversations lists another person's public channels that the caller is not in. It does by default. */
  unjoinedChannels?: "listed" | "omitted";
  /** Which end of a long thread comes first when a call gives no `oldest`. The oldest, by default. */
  replyOrder?: "oldest_first" | "newest_first";
  /** Cuts every page to this size, whatever `limit` asks. */
  maxPageSize?: number;
  /** Gets each chat.postMessage and chat.postEphemeral that succeeds. */
  onPost?: (posted: Posted) => void;
  /** Gets the ts of a message that a host removes through a button's `response_url`. */
  onDelete?: (ts: string) => void;
}

/** One authenticated call. */
export interface ApiRequest extends MethodOptions {
  workspace: Workspace;
  caller: Token;
  params: Params;
  /** The sandbox's own origin, which serves files. */
  origin: string;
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

/** What answers each of Slack's methods, by the method's name. */
export type Methods = Record<string, (request: ApiRequest) => Raw>;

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

/** The call's `channel`, under the Slack scope that its type needs. */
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
