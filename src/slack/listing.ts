import * as z from "zod";
import type { Dated } from "../domain/platform.js";
import type { Fault, Fetched } from "../domain/result.js";
import { FULL_PAGE, MAX_PAGES } from "./paging.js";
import type { Login } from "./session.js";

/** An entry that is not parsed yet: of a page of 999, a check wants one or two. */
export type Entry = { id: string; is_private?: unknown; is_shared?: unknown; is_pending_ext_shared?: unknown };

const ListAnswer = z.object({
  channels: z.array(z.custom<Entry>((entry) => typeof (entry as Entry | null)?.id === "string")),
  response_metadata: z.object({ next_cursor: z.string().nullish(), scopes: z.array(z.string()).optional() }).optional(),
});
type ListAnswer = z.infer<typeof ListAnswer>;

const SCOPE_BY_TYPE = { public_channel: "channels:read", private_channel: "groups:read", mpim: "mpim:read" } as const;
type ConversationType = keyof typeof SCOPE_BY_TYPE;

export interface ListQuery {
  method: "users.conversations" | "conversations.list";
  /** Whose conversations. Without it, those of the token's own identity. */
  user?: string;
  /** Public channels first. */
  types: ConversationType[];
}

/** One of Slack's lists of conversations, read no further than it is needed. */
export class Listing {
  /** The pages read so far. */
  readonly pages: Dated<Entry[]>[] = [];
  /** Only a complete list proves that something is not in it. */
  complete = false;
  fault: Fault | undefined;
  readonly #asked: Promise<void>[] = [];
  #types: ConversationType[];
  #cursor: string | undefined;

  constructor(
    private readonly login: Login,
    private readonly query: ListQuery,
    private readonly onPage: (page: Dated<Entry[]>) => void = () => {},
  ) {
    // Asking for one type without its scope fails the whole call.
    const held = (type: ConversationType) => login.scopes.length === 0 || login.scopes.includes(SCOPE_BY_TYPE[type]);
    this.#types = query.types.filter((type, index) => index === 0 || held(type));
  }

  /** Reads on while `wantsMore` says so, to the end or to `MAX_PAGES`. No page is asked for twice. */
  async read(wantsMore: () => boolean = () => true): Promise<void> {
    for (let page = 0; page < MAX_PAGES && !this.complete && !this.fault && wantsMore(); page++) {
      this.#asked[page] ??= this.#readPage();
      await this.#asked[page];
    }
  }

  readFirstPage(): Promise<void> {
    return this.read(() => this.pages.length === 0);
  }

  async #readPage(): Promise<void> {
    const { value: answer, askedAtMs } = await this.#ask();
    if (!answer.ok) {
      this.fault = answer.error;
      return;
    }
    const { channels, response_metadata: metadata } = answer.value;
    // A scope that is added while the server runs then counts from the next list on.
    if (metadata?.scopes) this.login.scopes.splice(0, Infinity, ...metadata.scopes.filter(Boolean));
    this.#cursor = metadata?.next_cursor || undefined;
    this.complete = !this.#cursor;
    const page = { value: channels, askedAtMs };
    this.pages.push(page);
    this.onPage(page);
  }

  async #ask(): Promise<Dated<Fetched<ListAnswer>>> {
    const { method, user } = this.query;
    const params = { user, types: this.#types.join(), limit: FULL_PAGE, cursor: this.#cursor };
    const reply = await this.login.api.callDated(method, params, ListAnswer);
    const fault = reply.value.ok ? undefined : reply.value.error;
    if (fault?.kind !== "missing_scope" || this.#types.length === 1 || this.#cursor) return reply;
    const lacking = this.#types.slice(1).find((type) => SCOPE_BY_TYPE[type] === fault.scope) ?? this.#types.at(-1);
    this.#types = this.#types.filter((type) => type !== lacking);
    return this.#ask();
  }
}
