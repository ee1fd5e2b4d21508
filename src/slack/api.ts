import type * as z from "zod";
import type { Dated } from "../domain/platform.js";
import type { Fetched } from "../domain/result.js";

export interface MethodFacts {
  /** The floor of Slack's published tier. */
  perMinute: number;
  timeoutMs: number;
  /** Its answer decides access and soon goes stale, so a slow call is sent again beside the first. */
  decidesAccess?: boolean;
  /** An organisation's token must name the workspace. */
  takesTeam?: boolean;
  /** Slack also limits it for each person, so one person's 429 must not hold back another's calls. */
  limitsEachPerson?: boolean;
}

/** A lookup that takes more than three seconds is already too old for any content to be released on it. */
const LOOKUP = { timeoutMs: 3_000, decidesAccess: true };
const CONTENT = { timeoutMs: 5_000 };

const TABLE = {
  "auth.test": { ...CONTENT, perMinute: 200 },
  "users.info": { ...LOOKUP, perMinute: 100 },
  "users.list": { timeoutMs: 15_000, perMinute: 20, takesTeam: true },
  "bots.info": { timeoutMs: 1_500, perMinute: 50, takesTeam: true },
  "usergroups.list": { ...CONTENT, perMinute: 20, takesTeam: true },
  "usergroups.users.list": { ...CONTENT, perMinute: 20, takesTeam: true },
  "conversations.info": { ...LOOKUP, perMinute: 50 },
  "conversations.members": { ...LOOKUP, perMinute: 100 },
  "conversations.list": { ...CONTENT, perMinute: 20, decidesAccess: true, takesTeam: true },
  "users.conversations": { ...CONTENT, perMinute: 50, decidesAccess: true, takesTeam: true },
  "conversations.history": { ...CONTENT, perMinute: 50 },
  "conversations.replies": { ...CONTENT, perMinute: 50 },
  "pins.list": { ...CONTENT, perMinute: 20 },
  "bookmarks.list": { ...CONTENT, perMinute: 50 },
  "emoji.list": { ...CONTENT, perMinute: 20 },
  "files.info": { ...CONTENT, perMinute: 100 },
  "canvases.getContent": { ...CONTENT, perMinute: 50 },
  "slackLists.items.list": { ...CONTENT, perMinute: 20 },
  "assistant.search.context": { ...CONTENT, perMinute: 10, limitsEachPerson: true },
} satisfies Record<string, MethodFacts>;

export type Method = keyof typeof TABLE;

/** Every Slack method that the server can call. All of them only read. */
export const METHODS: Readonly<Record<Method, MethodFacts>> = TABLE;

export const isMethod = (name: string): name is Method => Object.hasOwn(METHODS, name);

export type Params = Record<string, string | number | boolean | undefined>;

/** Slack's Web API under one credential. An answer that does not fit `shape` is a fault. */
export interface Api {
  call<T>(method: Method, params: Params, shape: z.ZodType<T>): Promise<Fetched<T>>;
  callDated<T>(method: Method, params: Params, shape: z.ZodType<T>): Promise<Dated<Fetched<T>>>;
}
