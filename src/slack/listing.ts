import * as z from "zod";
import type { Dated } from "../domain/platform.js";
import { type Fault, type Fetched, fail, ok } from "../domain/result.js";
import { FULL_PAGE, MAX_PAGES, TOO_MANY_PAGES } from "./paging.js";
import type { Login } from "./session.js";

/** An entry that is not parsed yet: of a page of 999, a check wants one or two. */
export type Entry = { id: string; [field: string]: unknown };

const ListAnswer = z.object({
  channels: z.array(z.custom<Entry>((entry) => typeof (entry as Entry | null)?.id === "string")),
  response_metadata: z.object({ next_cursor: z.string().nullish(), scopes: z.array(z.string()).optional() }).optional(),
});

const SCOPE_BY_TYPE = { public_channel: "channels:read", private_channel: "groups:read", mpim: "mpim:read" } as const;

export interface ListQuery {
  method: "users.conversations" | "conversations.list";
  /** Whose conversations. Without it, those of the token's own identity. */
  user?: string;
  /** Public channels first. */
  types: (keyof typeof SCOPE_BY_TYPE)[];
}

/** One of Slack's lists of conversations, read no further than it is needed. */
export class Listing {
  readonly entries: Entry[] = [];
  pagesRead = 0;
  /** Only a complete list proves that something is not in it. */
  complete = false;
  fault: Fault | undefined;
  readonly #asked: Promise<void>[] = [];
  #askedAtMs = Number.POSITIVE_INFINITY;
  #types: ListQuery["types"];
  #cursor: string | undefined;

  constructor(
    readonly login: Login,
    private readonly query: ListQuery,
    private readonly onPage?: (page: Dated<Entry[]>) => void,
  ) {
    // Asking for one type without its Slack scope fails the whole call.
    const { scopes } = login;
    this.#types = query.types.filter(
      (type, at) => at === 0 || scopes.length === 0 || scopes.includes(SCOPE_BY_TYPE[type]),
    );
  }

  /** Reads on while `wantsMore` says so, to the end or to `MAX_PAGES`. No page is asked for twice. */
  async read(wantsMore: () => boolean): Promise<void> {
    for (let page = 0; page < MAX_PAGES && !this.complete && !this.fault && wantsMore(); page++) {
      this.#asked[page] ??= this.#readPage();
      await this.#asked[page];
    }
  }

  readFirstPage(): Promise<void> {
    return this.read(() => this.pagesRead === 0);
  }

  /** The whole list, dated by its oldest page. It is never given in part. */
  async readAll(): Promise<Fetched<Dated<Entry[]>>> {
    await this.read(() => true);
    return this.complete ? ok({ value: this.entries, askedAtMs: this.#askedAtMs }) : fail(this.fault ?? TOO_MANY_PAGES);
  }

  async #readPage(): Promise<void> {
    const { method, user } = this.query;
    const params = { user, types: this.#types.join(), limit: FULL_PAGE, cursor: this.#cursor };
    const { value: answer, askedAtMs } = await this.login.api.callDated(method, params, ListAnswer);
    if (!answer.ok) {
      const { error } = answer;
      if (error.kind !== "missing_scope" || this.#types.length === 1 || this.#cursor) {
        this.fault = error;
        return;
      }
      // A Slack scope has been taken away since start-up, so the list is asked for again without its type.
      const lacking = this.#types.slice(1).find((type) => SCOPE_BY_TYPE[type] === error.scope) ?? this.#types.at(-1);
      this.#types = this.#types.filter((type) => type !== lacking);
      return this.#readPage();
    }
    const { channels, response_metadata: metadata } = answer.value;
    // A Slack scope that is added while the server runs then counts from the next list on.
    if (metadata?.scopes) this.login.scopes.splice(0, Infinity, ...metadata.scopes.filter(Boolean));
    this.#cursor = metadata?.next_cursor || undefined;
    this.complete = !this.#cursor;
    this.#askedAtMs = Math.min(this.#askedAtMs, askedAtMs);
    this.pagesRead++;
    for (const entry of channels) this.entries.push(entry);
    this.onPage?.({ value: channels, askedAtMs });
  }
}
