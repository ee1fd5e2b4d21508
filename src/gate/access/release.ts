// The one way out for what a tool has read. `compose` runs the tool and makes its block; `release` confirms and records it.
import type { Failure, Outcome } from "../../domain/failure.js";
import { fail, ok } from "../../domain/result.js";
import { Zone } from "../../domain/zone.js";
import { refusalFor } from "../../policy/decide.js";
import { isLater } from "../../policy/rules.js";
import { type Block, fence } from "../../quote/fence.js";
import { type Content, contentIn, type Optional, type Quoted, type Words } from "../../quote/words.js";
import { digestsOf, extrasOf, nameDigestOf } from "../publication/shown.js";
import type { ReceiptDraft } from "../runs/ledger.js";
import type { Handed } from "./boundary.js";
import type { ReadFile } from "./files.js";
import { LISTING, type Reads, type SourceRead } from "./reads.js";
import { WideSource } from "./wide-source.js";

/** A tool's description of its answer. */
export interface Answer {
  /** The parts of the first line, outside the fence. */
  header: Optional<Words>[];
  /** The lines inside the fence. */
  body: Optional<Quoted>[];
  /** The lines after the fence: what was left out, and how to go on. */
  notes?: Optional<Words>[];
  /** For an answer that shows times. */
  zone?: Zone;
  /** A file whose image goes with the text. */
  image?: ReadFile;
}

/** A tool's own logic. It chooses among the values that it is given, and returns an answer or a failure of the gate's. */
export type Choose<Given> = (given: Handed<Given>) => Promise<Handed<Outcome<Answer>>>;

/** These failures are the same whatever a source holds, so they mark only a source whose content the tool was handed. */
const SAYS_NOTHING: Failure["code"][] = ["refused", "out_of_scope", "missing_scope", "retry_later", "run_ended"];

function demand(condition: unknown, misuse: string): asserts condition {
  if (!condition) throw new TypeError(`A tool ${misuse}.`);
}

/** Runs a tool, and makes its block. It throws if the tool returns anything that the gate did not make in this call. */
export async function compose<Given>(reads: Reads, given: Given, choose: Choose<Given>): Promise<Outcome<Block>> {
  const { boundary } = reads;
  const chosen = await boundary.run<Given, Outcome<Answer>>(given, choose);
  if (!chosen.ok) {
    const { code, message, retryAfterSeconds } = chosen.error;
    demand(code && boundary.handedOut(chosen.error), "made up a failure");
    return fail({ code, message, ...(retryAfterSeconds !== undefined && { retryAfterSeconds }) });
  }

  // Shown on its own, a part of a message would have no receipt.
  const messageParts = new Set<object>();
  for (const { author, files, reactions } of reads.all.flatMap(({ messages }) => messages)) {
    for (const part of [author, ...files, ...reactions]) messageParts.add(part);
  }
  const isOwn = (value: object): boolean => boundary.handedOut(value) && !messageParts.has(value);
  const inside = (pieces: Optional<Quoted>[]): Content[] => {
    const contents = pieces.filter((piece) => !!piece).map(contentIn);
    demand(
      contents.every(({ madeFrom }) => madeFrom.every(isOwn)),
      "showed something that this call did not hand it",
    );
    // Even a source's id or link tells of it, so a source that was only offered is then marked too.
    for (const { madeFrom } of contents) for (const value of madeFrom) if (value instanceof WideSource) value.open();
    return contents.filter(({ text }) => text !== "");
  };
  const outside = (pieces: Optional<Words>[]): string[] => {
    const contents = inside(pieces);
    demand(!contents.some(({ isQuoted }) => isQuoted), "put Slack's text outside the fence");
    return contents.map(({ text }) => text);
  };

  const { header, body, notes = [], zone, image } = chosen.value;
  demand(!zone || zone instanceof Zone, "made up a zone");
  demand(!image || (isOwn(image) && image.content.kind === "image"), "made up an image");
  return ok(
    fence({
      header: outside(header),
      body: inside(body),
      notes: [...new Set(outside(notes))],
      zone,
      images:
        image?.content.kind === "image"
          ? [{ mimeType: image.content.mimeType, bytes: image.content.bytes }]
          : undefined,
    }),
  );
}

/**
 * Asks the policy again about each source whose facts have aged, and puts the markers, receipts and audit rows in the
 * ledger. If any source is no longer allowed, the whole result is withheld. `finishCall` then writes the ledger to disk.
 */
export async function release(
  reads: Reads,
  result: Outcome<Block>,
): Promise<Outcome<{ block: Block; receipts: string[] }>> {
  const { judge, ledger } = reads.call;
  const sources = reads.all;
  if (!result.ok && SAYS_NOTHING.includes(result.error.code)) {
    const wasHanded = ({ fetches }: SourceRead): boolean =>
      fetches.some(({ messages }) => !messages || messages.some((message) => reads.boundary.handedOut(message)));
    for (const { permission } of sources.filter(wasHanded)) ledger.mark(permission.source, "unquoted");
    return result;
  }

  const confirmed = await judge.confirm(sources.map(({ permission }) => permission));
  const refusals = sources.flatMap((read, at) => {
    const judgement = confirmed[at] ?? read.permission;
    if (judgement.allow) read.permission = judgement;
    else reads.hasLostSource ||= !isLater(judgement);
    if (judgement.allow) return [];
    // A person's own list does not say whether the bot is in a channel. Finding that out now is no reason to refuse the list.
    const wasUnknown = judgement.rule === "not-invited" && read.permission.request.action === "list";
    return ledger.refuse(read.permission.source.id, wasUnknown ? refusalFor({ changedMeanwhile: true }) : judgement);
  });
  if (refusals[0]) return refusals[0];

  const block = result.ok ? result.value : undefined;
  ledger.count({ maskedSecrets: block?.maskedSecrets });
  const receipts = sources.flatMap((read) => record(read, block));
  if (!result.ok) return result;
  ledger.knowUrls(result.value.text);
  return ok({ block: result.value, receipts });
}

/** Marks a source, whether or not the block shows any of it. Returns the ids of the receipts for what it does show. */
function record(read: SourceRead, block: Block | undefined): string[] {
  const {
    permission,
    call: { ledger },
  } = read;
  if (read.grant) ledger.grant(read.grant);
  const drafts = block ? receiptsFor(read, block) : [];
  ledger.released.push(permission);
  const isQuoted = drafts.length > 0 && drafts.every(({ kind }) => kind !== "listing");
  ledger.mark(permission.source, isQuoted ? "quoted" : "unquoted");
  if (drafts.length === 0) ledger.audit(permission.source.id, permission);
  return drafts.map((draft) => ledger.addReceipt(permission, draft));
}

function receiptsFor({ fetches, permission }: SourceRead, block: Block): ReceiptDraft[] {
  const name = nameDigestOf(permission.source);
  const drafts = fetches.flatMap(({ messages, ...draft }): ReceiptDraft[] => {
    if (!messages) return [{ ...draft, extras: { ...draft.extras, ...name } }];
    const shown = messages.filter((message) => block.messages.has(message));
    const [first] = shown;
    if (!first) return [];
    // A search cites each hit by its own link, which says more than the link of the channel that was fetched.
    const permalink = draft.permalink && (block.messages.get(first) ?? draft.permalink);
    return [{ ...draft, permalink, items: digestsOf(shown), extras: { ...name, ...extrasOf(shown) } }];
  });
  // An empty result also reveals something about the source, so it gets a receipt too.
  return drafts.length === 0 && fetches.length > 0 ? [LISTING] : drafts;
}
