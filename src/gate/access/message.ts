import type { Conversation } from "../../domain/facts.js";
import type { Failed } from "../../domain/failure.js";
import type { Message } from "../../domain/message.js";
import type { Thread, ThreadQuery } from "../../domain/platform.js";
import type { Zone } from "../../domain/zone.js";
import { OUT_OF_SCOPE } from "../../policy/decide.js";
import type { Call } from "../runs/call.js";
import type { FetchOutcome, SourceRead } from "./reads.js";
import { AuthorizedSource } from "./source.js";

export interface MessageTarget {
  message: string;
  thread?: string;
  /** The scope covers `thread` alone, so whatever is fetched must prove to belong to it. */
  threadOnly: boolean;
}

/** One message that the scope and the policy have allowed. It reaches its thread, and nothing else. */
export class AuthorizedMessage {
  readonly #read: SourceRead;
  readonly #source: AuthorizedSource;
  readonly #target: MessageTarget;
  /** The thread to name in a fetch: none, when the message is its own parent. */
  readonly #parent: string | undefined;
  readonly conversation: Conversation;

  constructor(read: SourceRead, target: MessageTarget) {
    this.#read = read;
    this.#source = new AuthorizedSource(read);
    this.#target = target;
    this.#parent = target.thread === target.message ? undefined : target.thread;
    this.conversation = this.#source.conversation;
  }

  /** The requester's time zone. */
  get zone(): Zone {
    return this.#source.zone;
  }

  permalink(message?: Message): string {
    return this.#source.permalink(message);
  }

  async message(): Promise<FetchOutcome<Message>> {
    const fetched = await this.#source.message(this.#target.message, this.#parent);
    return this.#outOfScope(fetched, fetched.ok ? fetched.value : undefined) ?? fetched;
  }

  async thread(query: Omit<ThreadQuery, "message" | "thread">): Promise<FetchOutcome<Thread>> {
    const fetched = await this.#source.thread({ ...query, message: this.#target.message, thread: this.#parent });
    return this.#outOfScope(fetched, fetched.ok ? fetched.value.parent : undefined) ?? fetched;
  }

  /** If the scope covers only a thread, a missing message is refused just like one that is outside that thread. */
  #outOfScope(fetched: FetchOutcome<unknown>, found: Message | undefined): Failed | undefined {
    const { threadOnly, thread } = this.#target;
    const missing = !fetched.ok && fetched.error.code === "not_found" && this.#parent !== undefined;
    const elsewhere = found !== undefined && (found.thread ?? found.id) !== thread;
    return threadOnly && (missing || elsewhere)
      ? this.#read.call.ledger.refuse(this.conversation.id, OUT_OF_SCOPE)
      : undefined;
  }
}

/** Finds which of `threads` holds a message. For a reply that is named without its thread, the task's receipts say. */
export async function threadInScope(
  { run, context }: Call,
  conversation: string,
  threads: string[],
  { message, thread }: { message: string; thread?: string },
): Promise<string | undefined> {
  const named = thread ?? message;
  if (threads.includes(named)) return named;
  if (thread !== undefined || threads.length === 0) return undefined;
  const receipts = await context.store.receipts(run, conversation);
  return receipts.find(
    (receipt) => receipt.kind === "thread" && threads.includes(receipt.thread ?? "") && message in receipt.items,
  )?.thread;
}
