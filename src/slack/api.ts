import type * as z from "zod";
import type { Fetched } from "../domain/result.js";

const LOOKUP_MS = 1_500;
const CONTENT_MS = 5_000;

/** Every Slack method that the server can call, with its deadline. All of them only read. */
export const METHOD_TIMEOUT_MS = {
  "auth.test": CONTENT_MS,
  "users.info": LOOKUP_MS,
  "bots.info": LOOKUP_MS,
  "usergroups.list": LOOKUP_MS,
  "conversations.info": LOOKUP_MS,
  "conversations.members": LOOKUP_MS,
  "conversations.list": CONTENT_MS,
  "users.conversations": CONTENT_MS,
  "conversations.history": CONTENT_MS,
  "conversations.replies": CONTENT_MS,
  "pins.list": CONTENT_MS,
  "bookmarks.list": CONTENT_MS,
  "emoji.list": CONTENT_MS,
  "files.info": CONTENT_MS,
  "canvases.getContent": CONTENT_MS,
  "slackLists.items.list": CONTENT_MS,
} as const;

export type Method = keyof typeof METHOD_TIMEOUT_MS;

export type Params = Record<string, string | number | boolean | undefined>;

/** Slack's Web API under one credential. An answer that does not fit `shape` is a fault. */
export interface Api {
  call<T>(method: Method, params: Params, shape: z.ZodType<T>): Promise<Fetched<T>>;
}
