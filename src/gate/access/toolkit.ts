import { type Failed, failed, type Outcome, retryLater } from "../../domain/failure.js";
import type { Message } from "../../domain/message.js";
import type { Window } from "../../domain/platform.js";
import type { Run } from "../../domain/run.js";
import { type Bounds, checkBounds, windowOf } from "../../domain/window.js";
import type { Zone } from "../../domain/zone.js";
import { PROBLEMS } from "../../quote/say.js";
import { SEARCH_PROBLEMS } from "../../quote/say-search.js";
import { cleanText } from "../../quote/text.js";
import { ours, type Words } from "../../quote/words.js";
import { readCursor, writeCursor } from "./cursor.js";
import { renderingFor, type Shown, searchableIn } from "./names.js";
import { Quoter, SearchableText } from "./quoter.js";
import type { Reads } from "./reads.js";

const ALL_PROBLEMS = { ...PROBLEMS, ...SEARCH_PROBLEMS };

/** What a tool needs to describe an answer. It opens no source. */
export class Toolkit {
  readonly #reads: Reads;
  readonly run: Pick<Run, "requester" | "origin" | "scope" | "ids" | "originIsSource">;

  constructor(reads: Reads) {
    this.#reads = reads;
    const { requester, origin, scope, ids, originIsSource } = reads.call.run;
    this.run = { requester, origin, scope, ids, originIsSource };
  }

  /** Looks up the names that this run may see for what is about to be shown. */
  async quoter(shown: Shown = {}): Promise<Quoter> {
    this.#demandHanded(Object.values(shown).flatMap((list) => list ?? []));
    return new Quoter(this.#reads.call, await renderingFor(this.#reads, shown));
  }

  /** The messages' text for matching. It looks up no name in Slack, so it suits any number of messages. */
  async searchable(messages: Message[]): Promise<SearchableText> {
    this.#demandHanded(messages);
    return new SearchableText(await searchableIn(this.#reads, messages));
  }

  /** What a message's author typed, masked, and without its mentions and previews. */
  typed({ body }: Message): string {
    const text = body.filter((span) => typeof span === "string").join("");
    return cleanText(text, { maskSecrets: this.#reads.call.rules.mask_secrets });
  }

  /** The ids in these values are looked up in Slack and in the store, so a tool must not be able to make one up. */
  #demandHanded(values: object[]): void {
    if (!values.every((value) => this.#reads.boundary.handedOut(value)))
      throw new TypeError("A tool made up a value to name.");
  }

  fail(problem: keyof typeof ALL_PROBLEMS): Failed {
    const [code, message] = ALL_PROBLEMS[problem];
    return failed(code, message);
  }

  retryLater(seconds: number): Failed {
    return retryLater(Number(seconds));
  }

  /** Checks the bounds' form, with no Slack call. */
  checkBounds(bounds: Bounds): Outcome<undefined> {
    return checkBounds(bounds, this.#reads.call.context.now());
  }

  windowOf(bounds: Bounds, zone: Zone): Outcome<Window> {
    return windowOf(bounds, zone, this.#reads.call.context.now());
  }

  writeCursor(subject: unknown, position: unknown): Words {
    const slackCursors = this.#reads.all.flatMap((read) => read.slackCursors);
    return ours(writeCursor(subject, position, slackCursors), [this]);
  }

  readCursor(subject: unknown, cursor: string): unknown {
    return readCursor(subject, cursor);
  }
}
