import { maskedParts, maskSecrets } from "./mask.js";

// `\cK` is the vertical tab. Stryker would turn `\v` into an invalid escape.
const LINE_BREAK = /\r\n|[\n\r\cK\f\u0085\u2028\u2029]/gu;

/** Controls other than tabs and line breaks, bidi overrides and isolates, and tag characters. */
const HIDDEN = /(?![\t\n\r\cK\f\u0085])\p{Cc}|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** The opening bracket of anything that reads like one of the fence's tags, or like the mask over a secret. */
const IMITATION = /\[(?=\p{Cf}*(?:(?:\/\p{Cf}*)?quote\b|masked\p{Cf}*:))/giu;

/** The opening bracket of anything that reads like one of our notes on a message, but not of an index such as `row[edited]`. */
const NOTE_IMITATION =
  /(?<![\w\])])\[(?=(?:linked|edited)(?:\]| ·)|(?:ts|reply in thread) \d|file F[A-Z0-9]+ |:[^\s:]{1,100}:(?: \d|\]|, :| ·)|\d+ lines left out\])/g;

/** Brackets, colons and dots, with their look-alikes: what a name would need to pose as a label or a speaker. */
const NAME_SYNTAX = /[\p{Ps}\p{Pe}:：﹕︓꞉∶ː˸։׃·•∙⋅\s]+/gu;

/** Most names and ids: too short and too plain to hold a secret or anything else that cleaning would change. */
const PLAIN_NAME = /^[\w.+-]{1,19}$/;

const MAX_NAME_BYTES = 120;

declare const cleaned: unique symbol;

/** Text that can stand inside a fence: our own words, or a user's after one of the cleaners here. */
export type CleanText = string & { readonly [cleaned]: true };

/** Our own words around cleaned text, as a template tag. A raw string cannot be put in. */
export const line = (words: TemplateStringsArray, ...values: (CleanText | number)[]): CleanText =>
  words.reduce((text, word, at) => `${text}${values[at - 1]}${word}`) as CleanText;

export const joined = (texts: CleanText[], separator: " · " | ", " | " "): CleanText =>
  texts.join(separator) as CleanText;

export const INDENT = line`  `;

export const byteLength = (text: string): number => Buffer.byteLength(text);

/** Like `text.replace`, which on millions of matches needs many times the text's memory. */
export function replaced(text: string, pattern: RegExp, replacement: (match: RegExpExecArray) => string): string {
  if (text.search(pattern) < 0) return text;
  const [batches, parts]: [string[], string[]] = [[], []];
  let from = 0;
  for (const match of text.matchAll(pattern)) {
    if (parts.push(text.slice(from, match.index), replacement(match)) > 4096) batches.push(parts.splice(0).join(""));
    from = match.index + match[0].length;
  }
  return [...batches, ...parts, text.slice(from)].join("");
}

// Well-formed first: removing a control from between two lone surrogates could otherwise make a tag character.
const visible = (text: string): string => replaced(text.toWellFormed(), HIDDEN, () => "");

/** Most texts are one line of plain ASCII with no opening bracket, and so hold nothing hidden and no imitation. */
const isPlain = (text: string): boolean => !/[^ -Z\\-~]/.test(text);

const unmasked = (text: string): string => (isPlain(text) ? text : replaced(visible(text), IMITATION, () => "[ "));

/** The manager's rule `mask_secrets`. Only `false` turns masking off. */
export interface Masking {
  readonly maskSecrets: boolean;
}

/** Every cleaner starts here. Secrets are masked once nothing can hide in them, and before anything is cut. */
function harmless(text: string, masking: Masking): string {
  return masking.maskSecrets === false ? unmasked(text) : maskSecrets(unmasked(text));
}

/** Text that can stand inside a fence: no line of it but the first starts at the margin. */
export const cleanText = (text: string, masking: Masking): CleanText =>
  harmless(text, masking).replace(LINE_BREAK, `\n${INDENT}`) as CleanText;

/**
 * `cleanText` in chunks of about `length` characters. The text is masked as a whole, so no cut can split a secret.
 * `imitation` finds further opening brackets to break.
 */
export function* cleanChunks(text: string, masking: Masking, length: number, imitation?: RegExp): Generator<CleanText> {
  const plain = imitation ? replaced(unmasked(text), imitation, () => "[ ") : unmasked(text);
  const indented = (chunk: string): CleanText => chunk.replace(LINE_BREAK, `\n${INDENT}`) as CleanText;
  let rest = "";
  for (const part of masking.maskSecrets === false ? [plain] : maskedParts(plain)) {
    rest += part;
    while (rest.length > length) {
      // The two halves of a character, or of a Windows line break, stay together.
      const end = /^(?:\r\n|[\ud800-\udbff])/.test(rest.slice(length - 1, length + 1)) ? length + 1 : length;
      yield indented(rest.slice(0, end));
      rest = rest.slice(end);
    }
  }
  if (rest !== "") yield indented(rest);
}

export const breakNotes = (text: CleanText): CleanText => text.replace(NOTE_IMITATION, "[ ") as CleanText;

export const cleanLine = (text: string, maxBytes: number, masking: Masking): CleanText =>
  shorten(breakNotes(harmless(text, masking).replace(LINE_BREAK, " ") as CleanText), maxBytes);

/** A name is masked whatever the rule says, since nobody is known by a credential. */
export function cleanName(name: string): CleanText {
  if (PLAIN_NAME.test(name)) return name as CleanText;
  const plain = harmless(name, { maskSecrets: true }).replace(LINE_BREAK, " ").replace(NAME_SYNTAX, " ").trim();
  return shorten(plain as CleanText, MAX_NAME_BYTES);
}

/** The longest start of `text` that fits, cut between whole characters, joined emoji included. */
export function cutToBytes(text: string, maxBytes: number): string {
  if (byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, maxBytes)));
  const straddling = new Intl.Segmenter().segment(text.slice(0, read + 2)).containing(read);
  // A single character larger than the cap is cut between code points, or paging would never move on.
  return text.slice(0, straddling?.index || read);
}

/** Like `cutToBytes`, with an ellipsis where something is missing. */
export function shorten<Text extends string>(text: Text, maxBytes: number): Text {
  if (byteLength(text) <= maxBytes) return text;
  return `${cutToBytes(text, maxBytes - byteLength("…")).trimEnd()}…` as Text;
}

/** A cut inside `row[edited]` would leave what reads like one of our notes, so a bracket at such a cut is broken. */
export function sliceOf(text: CleanText, from: number, to?: number): CleanText {
  const slice = text.slice(from, to).toWellFormed();
  return (/[\w\])]/.test(text.charAt(from - 1)) ? slice.replace(/^\[/, "[ ") : slice) as CleanText;
}
