// The pieces that a result is built from. A tool can hold them, measure them and join them, but cannot read or make one.
import type { Message } from "../domain/message.js";

/** A piece that may stand inside the fence. The class exists only as a type, which no literal or spread can match. */
declare class Quoted {
  private readonly quoted: never;
  readonly bytes: number;
}

/** A piece that may also stand outside the fence: our own sentences, numbers, times, ids and links. */
declare class Words extends Quoted {
  private readonly ours: never;
}

export type { Quoted, Words };

/** A place in a list that a condition may leave empty. */
export type Optional<Piece> = Piece | false | undefined;

export interface Content {
  text: string;
  /** True if a Slack user could have written any of the text. */
  isQuoted: boolean;
  /** The values that the piece was made from. The gate releases it only if the same call handed them all out. */
  madeFrom: readonly object[];
  /** The messages that the piece shows, each with the link beside it, for their receipts. */
  messages: readonly (readonly [Message, string | undefined])[];
}

/** A piece's content is in a private field, so a tool cannot read it, and a copy or a look-alike has none. */
class Sealed {
  readonly #content: Content;
  readonly bytes: number;

  constructor(content: Content) {
    this.#content = content;
    this.bytes = Buffer.byteLength(content.text);
    Object.freeze(this);
  }

  static contentOf(value: object): Content | undefined {
    return #content in value ? value.#content : undefined;
  }
}
// Otherwise a tool could reach the class through any piece, and make pieces of its own.
Reflect.deleteProperty(Sealed.prototype, "constructor");
Object.freeze(Sealed.prototype);

export const isPiece = (value: object): value is Quoted => Sealed.contentOf(value) !== undefined;

export function contentIn(piece: Quoted): Content {
  const content = Sealed.contentOf(Object(piece));
  if (!content) throw new TypeError("A result holds something that the gate did not make.");
  return content;
}

const pieceOf = (content: Content): Words => new Sealed(content) as object as Words;

/** For text that has been through a cleaner of text.ts. */
export const quoted = (text: string, madeFrom: object[], messages: Content["messages"] = []): Quoted =>
  pieceOf({ text, isQuoted: true, madeFrom, messages });

/** For text that no Slack user could have written. */
export const ours = (text: string, madeFrom: object[] = []): Words =>
  pieceOf({ text, isQuoted: false, madeFrom, messages: [] });

const combined = (text: string, parts: Content[]): Words =>
  pieceOf({
    text,
    isQuoted: parts.some(({ isQuoted }) => isQuoted),
    madeFrom: parts.flatMap(({ madeFrom }) => madeFrom),
    messages: parts.flatMap(({ messages }) => messages),
  });

/** The template tag for our sentences. Its values are numbers and other pieces, so a string cannot get in. */
export function words(sentence: TemplateStringsArray, ...values: (number | Words)[]): Words {
  const parts = values.map((value) => contentIn(typeof value === "number" ? ours(String(value)) : value));
  return combined(String.raw({ raw: sentence }, ...parts.map(({ text }) => text)), parts);
}

/** `1 reply`, `2 replies`. */
export const counted = (amount: number, one: string, many = `${one}s`): Words =>
  words`${amount} ${ours(amount === 1 ? one : many)}`;

const SEPARATORS = ["", " ", ", ", "; ", ": ", " · ", " and "] as const;

/** The pieces that are present, on one line. The result may stand outside the fence only if all of them may. */
export function join<Piece extends Quoted>(
  pieces: readonly Optional<Piece>[],
  separator: (typeof SEPARATORS)[number],
): Piece extends Words ? Words : Quoted;
export function join(pieces: readonly Optional<Quoted>[], separator: (typeof SEPARATORS)[number]): Quoted {
  if (!SEPARATORS.includes(separator)) throw new TypeError("Pieces were joined by something that is no separator.");
  // Copied first, since a tool's own array could have methods of its own.
  const parts = [...pieces].flatMap((piece) => (piece ? contentIn(piece) : [])).filter(({ text }) => text !== "");
  return combined(parts.map(({ text }) => text).join(separator), parts);
}
