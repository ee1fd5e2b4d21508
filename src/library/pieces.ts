// Cuts a model's stream anew, into pieces that are few enough for Slack and that do not end inside a link or a mention.
import { ReadgateError } from "./error.js";

/** `chat.appendStream` takes 100 calls a minute. */
const GATHER_MS = 700;
/** Slack takes 12,000 characters in one call. The rest is room for the brackets of inert links. */
const MAX_PIECE_CHARACTERS = 3_000;

/** A closed code span, `<…>` or `[…](…)`, or any character that opens none of them. */
const FINISHED = /(`+)(?!`).*?(?<!`)\1(?=[^`])|<[^<>]*>|<(?=[\s=\d])|\[[^[\]]*\](?:\([^)]*\)|(?=[^(:]))|[^`<[]/sy;
/** Where a word ends. Chinese and Japanese have no spaces, so their stops count too. */
const BREAK = /^[ \t。、，！？]$/;

/** How much of `text` is finished: its whole lines, and the whole words of its last line up to any markup that is open. */
function finishedLength(text: string): number {
  // A link's target may stand on the line after its label.
  const lineStart = text.slice(0, text.search(/\][(:][ \t]*\r?\n[^\n]*$|$/)).lastIndexOf("\n") + 1;
  let length = lineStart;
  FINISHED.lastIndex = lineStart;
  for (let match = FINISHED.exec(text); match; match = FINISHED.exec(text)) {
    if (BREAK.test(match[0])) length = FINISHED.lastIndex;
  }
  return length;
}

/** The length of the next piece, or 0 to wait for more. A stretch that never finishes is cut at the limit. */
function pieceLength(held: string): number {
  if (held.length <= MAX_PIECE_CHARACTERS) return finishedLength(held);
  const start = held.slice(0, MAX_PIECE_CHARACTERS).replace(/[\ud800-\udbff]$/, "");
  return finishedLength(start) || start.lastIndexOf(" ") + 1 || start.length;
}

/** The first piece comes as soon as a word is finished. Each later one gathers what arrives in the next moment. */
export async function* piecesOf(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string> {
  const source = (async function* () {
    yield* chunks;
  })();
  let pending: Promise<IteratorResult<string>> | undefined;
  let gathering: Promise<"over"> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let held = "";
  try {
    for (;;) {
      pending ??= source.next();
      const next = await (gathering ? Promise.race([gathering, pending]) : pending);
      if (next === "over") gathering = undefined;
      else if (next.done) break;
      else if (typeof next.value !== "string")
        throw new ReadgateError("invalid_arguments", "chunks: expected strings.");
      else [held, pending] = [held + next.value, undefined];
      const length = gathering ? 0 : pieceLength(held);
      if (length === 0) continue;
      yield held.slice(0, length);
      held = held.slice(length);
      gathering = new Promise((resolve) => {
        timer = setTimeout(resolve, GATHER_MS, "over");
      });
    }
    while (held !== "") {
      const length = held.length > MAX_PIECE_CHARACTERS ? pieceLength(held) : held.length;
      yield held.slice(0, length);
      held = held.slice(length);
    }
  } finally {
    clearTimeout(timer);
    // Not awaited: a model that is silent would hold up the end of a stream that has been refused.
    Promise.all([pending, source.return()]).catch(() => undefined);
  }
}
