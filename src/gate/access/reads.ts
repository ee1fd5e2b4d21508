import { CONVERSATION_ID, DIRECTORY } from "../../domain/facts.js";
import { type Failed, type Failure, failed, missingSlackScope } from "../../domain/failure.js";
import type { Message } from "../../domain/message.js";
import { type Fault, type Fetched, fail, type Result } from "../../domain/result.js";
import type { Grant } from "../../domain/run.js";
import { UNDECIDED } from "../../policy/decide.js";
import type { Call } from "../runs/call.js";
import type { ReceiptDraft } from "../runs/ledger.js";
import { Boundary } from "./boundary.js";
import type { Permission } from "./judge.js";

/** The receipt of a read that quoted no message or file. */
export const LISTING: ReceiptDraft = { kind: "listing", items: {} };

/** The result of a fetch. A tool can return its failure as it is. */
export type FetchOutcome<T> = Result<T, Failure & { fault?: Fault }>;

/** What the agent is told when an allowed source gave no content. `what` names the thing that was asked for. */
export function explainFault({ judge, ledger }: Call, fault: Fault, what: string, permission?: Permission): Failed {
  // A missing or broken item reveals something about the source, so `release` records these two failures as reads.
  if (fault.kind === "not_found") return failed("not_found", `There is no such ${what}.`);
  if ("reason" in fault) return failed("unreadable", fault.reason);
  const source = permission?.source.id ?? DIRECTORY;
  // With these facts, the policy can tell the requester to invite the bot to a public channel.
  const access =
    permission && CONVERSATION_ID.test(source) ? { ...permission, destination: "direct" as const } : undefined;
  const refusal = judge.objection("read", { fault: { during: "fetch", cause: fault }, access });
  const failure = ledger.refuse(source, refusal ?? UNDECIDED);
  return fault.kind === "missing_scope" ? missingSlackScope(fault.scope) : failure;
}

/** What a call has taken from one allowed source. */
export class SourceRead {
  /** With `messages`, the receipt is for those of them that the result shows. */
  readonly fetches: (ReceiptDraft & { messages?: Message[] })[] = [];
  /** The cursors that Slack gave or accepted. They are the only text that a cursor of ours may hold. */
  readonly slackCursors: (string | undefined)[] = [];
  grant: Grant | undefined;
  /** Whether the tool may have learnt anything of the source, which is then marked. Nothing sets this back to false. */
  isOpened = false;

  constructor(
    readonly call: Call,
    public permission: Permission,
  ) {}

  outcomeOf<T>(fetched: Fetched<T>, what: string): FetchOutcome<T> {
    this.isOpened = true;
    if (fetched.ok) return fetched;
    const { error } = explainFault(this.call, fetched.error, what, this.permission);
    return fail({ ...error, fault: fetched.error });
  }

  get messages(): Message[] {
    return this.fetches.flatMap(({ messages = [] }) => messages);
  }
}

/** The sources behind one result. They are recorded together, or the result is withheld. */
export class Reads {
  readonly #bySource = new Map<string, SourceRead>();
  readonly boundary = new Boundary();
  /** Set when a result is withheld because the policy now refuses a source that it had allowed. */
  hasLostSource = false;

  constructor(readonly call: Call) {}

  /** Adds a source that will be marked as seen with any result, whatever the tool does with it. */
  add(permission: Permission): SourceRead {
    return Object.assign(this.offer(permission), { isOpened: true });
  }

  /** Adds a source that is marked only if the tool opens it. A search gets the ids of many public channels this way. */
  offer(permission: Permission): SourceRead {
    const read = this.#bySource.get(permission.source.id) ?? new SourceRead(this.call, permission);
    this.#bySource.set(permission.source.id, read);
    return read;
  }

  get all(): SourceRead[] {
    return [...this.#bySource.values()].filter(({ isOpened }) => isOpened);
  }

  get hasSeveralConversations(): boolean {
    return this.#bySource.size - Number(this.#bySource.has(DIRECTORY)) > 1;
  }
}
