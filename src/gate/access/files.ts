import type { Conversation } from "../../domain/facts.js";
import { failed, missingSlackScope, type Outcome } from "../../domain/failure.js";
import type { FileInfo } from "../../domain/message.js";
import type { OpenedFile } from "../../domain/platform.js";
import { fail, ok } from "../../domain/result.js";
import { OUT_OF_SCOPE } from "../../policy/decide.js";
import { isLater } from "../../policy/rules.js";
import type { CleanContent } from "../../quote/file/clean.js";
import type { ParsedFile } from "../runs/file-cache.js";
import type { ReceiptDraft } from "../runs/ledger.js";
import { type FileQuery, judgeFile } from "./file-source.js";
import type { AuthorizedMessage } from "./message.js";
import type { FetchOutcome, Reads, SourceRead } from "./reads.js";

export interface ReadFile {
  conversation: Conversation;
  info: FileInfo;
  /** The link to the file's message, or else to the file itself. */
  permalink: string;
  content: CleanContent | { kind: "unreadable"; reason: string };
}

async function parse(file: OpenedFile, maskSecrets: boolean): Promise<ParsedFile> {
  const loaded = await file.load();
  if (!loaded.ok) return loaded;
  const content = await loaded.value.content();
  // Loaded here, since most processes never read a file.
  const { cleanContent } = await import("../../quote/file/clean.js");
  return content.ok
    ? ok({ digest: loaded.value.digest, content: await cleanContent(content.value, { maskSecrets }) })
    : content;
}

/** One file of a conversation that the scope and the policy have allowed. It reaches nothing else of that conversation. */
export class AuthorizedFile {
  readonly #read: SourceRead;
  readonly #id: string | undefined;
  readonly #carrier: AuthorizedMessage | undefined;

  /** With a `carrier`, the file must be on that message, and needs no id if it is the only one. */
  constructor(read: SourceRead, id: string | undefined, carrier?: AuthorizedMessage) {
    this.#read = read;
    this.#id = id;
    this.#carrier = carrier;
  }

  /** The id of the conversation through which it is read. */
  get source(): string {
    return this.#read.permission.source.id;
  }

  /** Like `open`, but fails for a file that is too large or broken. */
  async read(): Promise<FetchOutcome<ReadFile>> {
    const file = await this.open();
    return file.ok && file.value.content.kind === "unreadable" ? failed("unreadable", file.value.content.reason) : file;
  }

  /** Gives the name, type and size even of a file that is too large or broken. */
  async open(): Promise<FetchOutcome<ReadFile>> {
    if (!this.#carrier) return this.#fetch(this.#id, "file in that conversation", {});
    const message = await this.#carrier.message();
    if (!message.ok) return message;
    const { id, thread, files } = message.value;
    const cited = { message: id, thread, permalink: this.#carrier.permalink(message.value) };
    if (this.#id) return this.#fetch(files.find((file) => file.id === this.#id)?.id, "file on that message", cited);
    const what = "single file on that message. Give as file one of the ids that slack_message shows";
    return this.#fetch(files.length === 1 ? files[0]?.id : undefined, what, cited);
  }

  /** Slack is asked each time whether the file is still there and shared. Only its content comes from the cache. */
  async #fetch(
    id: string | undefined,
    what: string,
    cited: Pick<ReceiptDraft, "message" | "thread" | "permalink">,
  ): Promise<FetchOutcome<ReadFile>> {
    if (id === undefined) return this.#read.outcomeOf(fail({ kind: "not_found" }), what);
    const { context, run, rules } = this.#read.call;
    const conversation = this.#read.permission.source;
    const opened = await context.workspace.openFile(conversation, id);
    if (!opened.ok) return this.#read.outcomeOf(opened, what);
    const { info, version, infoDigests } = opened.value;
    const maskSecrets = rules.mask_secrets;
    const parsed = await context.files.get(run, `${id} ${version} ${maskSecrets}`, () =>
      parse(opened.value, maskSecrets),
    );
    const permalink = cited.permalink ?? opened.value.permalink;
    const withReceipt = (digest: string, content: ReadFile["content"]): FetchOutcome<ReadFile> => {
      this.#read.fetches.push({
        ...cited,
        kind: "file",
        permalink,
        items: { [id]: digest },
        extras: { [`${id}+`]: infoDigests[0] },
      });
      return ok({ conversation, info, permalink, content });
    };
    if (parsed.ok) return withReceipt(parsed.value.digest, parsed.value.content);
    if (!("reason" in parsed.error)) return this.#read.outcomeOf(parsed, what);
    return withReceipt(infoDigests[0], { kind: "unreadable", reason: parsed.error.reason });
  }
}

/** Allows a file that is named without its message, through the best conversation that it is shared to. */
export async function authorizeShared(reads: Reads, file: string, query: FileQuery): Promise<Outcome<AuthorizedFile>> {
  const { source, judgement, fault } = await judgeFile(reads.call.judge, file, query);
  if (judgement.allow) return ok(new AuthorizedFile(reads.add(judgement), file));
  // For a file that was not linked, any answer but out_of_scope would reveal that a conversation in scope holds it.
  const hidesCause = !query.linked && !isLater(judgement) && judgement.rule !== "files-off";
  const failure = reads.call.ledger.refuse(source, hidesCause ? OUT_OF_SCOPE : judgement);
  // A missing Slack scope is the same for every file, so it can be named.
  return fault?.kind === "missing_scope" ? missingSlackScope(fault.scope) : failure;
}
