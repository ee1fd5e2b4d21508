import { CONVERSATION_ID, DIRECTORY } from "../../domain/facts.js";
import { type Failed, type Failure, failed, type Outcome } from "../../domain/failure.js";
import type { Message } from "../../domain/message.js";
import { type Fault, type Fetched, fail, ok, type Result } from "../../domain/result.js";
import type { Grant } from "../../domain/run.js";
import { UNDECIDED } from "../../policy/decide.js";
import type { QuotedText } from "../../quote/fence.js";
import { digestsOf, extrasOf, nameDigestOf } from "../publication/shown.js";
import type { Call } from "../runs/call.js";
import type { ReceiptDraft } from "../runs/ledger.js";
import type { Judgement, Permission } from "./judge.js";

/** The receipt of a read that quoted no message or file. */
export const LISTING: ReceiptDraft = { kind: "listing", items: {} };

/** A fetch's result. Its failure can be returned by a tool as it is. */
export type FetchOutcome<T> = Result<T, Failure & { fault?: Fault }>;

/** What the agent is told when an allowed source gave no content. `what` names the thing that was asked for. */
export function explainFault({ judge, ledger }: Call, fault: Fault, what: string, permission?: Permission): Failed {
  // These reveal something about the source, so they are released, and audited, as reads.
  if (fault.kind === "not_found") return failed("not_found", `There is no such ${what}.`);
  if ("reason" in fault) return failed("unreadable", fault.reason);
  const source = permission?.source.id ?? DIRECTORY;
  // With these facts, the policy can tell the requester to invite the bot to a public channel.
  const access =
    permission && CONVERSATION_ID.test(source) ? { ...permission, destination: "direct" as const } : undefined;
  const refusal = judge.objection("read", { fault: { during: "fetch", cause: fault }, access });
  const failure = ledger.refuse(source, refusal ?? UNDECIDED);
  return fault.kind === "missing_scope"
    ? failed("missing_scope", `The Slack app lacks the ${fault.scope} scope.`)
    : failure;
}

/** What a call has taken from one allowed source. */
export class SourceRead {
  /** With `messages`, the receipt is for those of them that the result shows. */
  readonly fetches: (ReceiptDraft & { messages?: Message[] })[] = [];
  /** The cursors that Slack gave or accepted. They are the only text that a cursor of ours may hold. */
  readonly slackCursors: (string | undefined)[] = [];
  grant: Grant | undefined;
  /** The result shows nothing of it, so it is neither confirmed nor marked. */
  withdrawn = false;

  constructor(
    readonly call: Call,
    public permission: Permission,
  ) {}

  outcomeOf<T>(fetched: Fetched<T>, what: string): FetchOutcome<T> {
    this.withdrawn = false;
    if (fetched.ok) return fetched;
    const { error } = explainFault(this.call, fetched.error, what, this.permission);
    return fail({ ...error, fault: fetched.error });
  }

  /** Asks the policy again if the facts have aged. */
  async confirm(): Promise<Outcome<undefined>> {
    return this.accept((await this.call.judge.confirm([this.permission]))[0]);
  }

  /** Takes the latest judgement on this source. */
  accept(judgement: Judgement = this.permission): Outcome<undefined> {
    if (!judgement.allow) return this.call.ledger.refuse(this.permission.source.id, judgement);
    this.permission = judgement;
    return ok(undefined);
  }

  /** Puts the marker and the receipts in the ledger, and gives the receipts' ids. */
  record(quoted: QuotedText | undefined): string[] {
    const { ledger } = this.call;
    const { permission } = this;
    if (this.grant) ledger.grant(this.grant);
    const drafts = quoted ? this.#receipts(quoted) : [];
    ledger.released.push(permission);
    const isQuoted = drafts.length > 0 && drafts.every(({ kind }) => kind !== "listing");
    ledger.mark(permission.source, isQuoted ? "quoted" : "unquoted");
    if (drafts.length === 0) ledger.audit(permission.source.id, permission);
    return drafts.map((draft) => ledger.addReceipt(permission, draft));
  }

  #receipts(quoted: QuotedText): ReceiptDraft[] {
    const fetchOf = new Map(
      this.fetches.flatMap((fetch) => fetch.messages?.map((each) => [each, fetch] as const) ?? []),
    );
    const shownBy = new Map<ReceiptDraft, { citedAs?: string; shown: Message[] }>();
    for (const [message, citedAs] of quoted.messages) {
      const fetch = fetchOf.get(message);
      if (!fetch) continue;
      const group = shownBy.get(fetch) ?? { citedAs, shown: [] };
      group.shown.push(message);
      shownBy.set(fetch, group);
    }
    const name = nameDigestOf(this.permission.source);
    const drafts: ReceiptDraft[] = [
      ...this.fetches
        .filter(({ messages }) => !messages)
        .map((draft) => ({ ...draft, extras: { ...draft.extras, ...name } })),
      ...Array.from(shownBy, ([{ kind, thread, permalink }, { citedAs, shown }]) => ({
        kind,
        thread,
        permalink: permalink && (citedAs ?? permalink),
        items: digestsOf(shown),
        extras: { ...name, ...extrasOf(shown) },
      })),
    ];
    // That a source holds no such message is something that the task has learnt from it.
    return drafts.length === 0 && this.fetches.length > 0 ? [LISTING] : drafts;
  }
}

/** The failures that say nothing of any source. Every other result marks the task with all that was authorised. */
const SAYS_NOTHING: Failure["code"][] = ["refused", "out_of_scope", "missing_scope", "retry_later", "run_ended"];

/** The sources behind one result. They are recorded together, or the result is withheld. */
export class Reads {
  readonly #bySource = new Map<string, SourceRead>();

  constructor(readonly call: Call) {}

  add(permission: Permission): SourceRead {
    const read = this.#bySource.get(permission.source.id) ?? new SourceRead(this.call, permission);
    this.#bySource.set(permission.source.id, read);
    read.withdrawn = false;
    return read;
  }

  /** For one of many sources, of which a tool may use only some. It is marked once the tool opens it. */
  offer(permission: Permission): SourceRead {
    const known = this.#bySource.get(permission.source.id);
    return known ?? Object.assign(this.add(permission), { withdrawn: true });
  }

  get all(): SourceRead[] {
    return [...this.#bySource.values()].filter(({ withdrawn }) => !withdrawn);
  }

  /** The only way out for a tool's result. It gives the ids of the result's receipts too. */
  async release(result: Outcome<QuotedText>): Promise<Outcome<{ quoted: QuotedText; receipts: string[] }>> {
    if (!result.ok && SAYS_NOTHING.includes(result.error.code)) return withoutFault(result.error);
    const reads = this.all;
    const confirmed = await this.call.judge.confirm(reads.map(({ permission }) => permission));
    const lost = reads.map((read, index) => read.accept(confirmed[index])).find((outcome) => !outcome.ok);
    if (lost) return lost;
    if (result.ok) this.#assertAllowed(result.value);

    if (result.ok) this.call.ledger.count({ maskedSecrets: result.value.maskedSecrets });
    const receipts = reads.flatMap((read) => read.record(result.ok ? result.value : undefined));
    if (!result.ok) return withoutFault(result.error);
    this.call.ledger.knowUrls(result.value.text);
    return ok({ quoted: result.value, receipts });
  }

  #assertAllowed({ messages }: QuotedText): void {
    const withheld = [...this.#bySource.values()]
      .filter(({ withdrawn }) => withdrawn)
      .flatMap(({ fetches }) => fetches);
    if (withheld.some((fetch) => fetch.messages?.some((message) => messages.has(message)))) {
      throw new TypeError("A tool quoted a source that it had been told to leave out.");
    }
  }
}

function withoutFault({ fault: _fault, ...failure }: Failure & { fault?: Fault }): Failed {
  return fail(failure);
}
