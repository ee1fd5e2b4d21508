// Masking is best effort. It finds credentials that have a known form, or that stand where one is expected.
import { KNOWN_FORMS } from "./secret-forms.js";
import { NAMED_SECRETS } from "./secret-names.js";

/** Where two overlap, the earlier one names the mask. */
const SECRETS = [...KNOWN_FORMS, ...NAMED_SECRETS];

/** The patterns joined into one search for each set of flags. If none of these matches, the text holds no secret. */
const ANY_SECRET = [...new Set(SECRETS.map(({ pattern }) => pattern.flags))].map((flags) => {
  const sources = SECRETS.filter(({ pattern }) => pattern.flags === flags).map(({ pattern }) => pattern.source);
  return new RegExp(sources.join("|").replaceAll("(?<lead>", "(?:"), flags.replace("g", ""));
});

const MARK = /\[masked: /g;

/** A value that is no secret can hold one, as in `token: https://host/?token=…`. The bound keeps the time linear. */
const MAX_NESTING = 2;

/** For each character, 0 or the number of the entry of `SECRETS` that covers it. Undefined if there is no secret. */
function coverOf(text: string): Uint8Array | undefined {
  let cover: Uint8Array | undefined;
  for (const secret of SECRETS) {
    const { pattern, isReal } = secret;
    let rejectedUntil = 0;
    let nesting = 0;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const { lead = "", before = "" } = match.groups ?? {};
      const [from, to] = [match.index + lead.length, pattern.lastIndex];
      if (isReal?.(match[0].slice(lead.length), before + lead) === false) {
        nesting = match.index < rejectedUntil ? nesting + 1 : 0;
        rejectedUntil = to;
        if (nesting < MAX_NESTING) pattern.lastIndex = Math.max(from, match.index + 1);
        continue;
      }
      cover ??= new Uint8Array(text.length);
      const number = SECRETS.indexOf(secret) + 1;
      for (let at = from; at < to; at++) cover[at] ||= number;
    }
  }
  return cover;
}

/** The stretches of `text` and the masks between them. Masks can make a text far longer, so it is not built here. */
export function* maskedParts(text: string, cover = coverOf(text)): Generator<string> {
  let from = 0;
  for (let at = 0; cover && at < text.length; at++) {
    const number = cover[at];
    if (!number) continue;
    yield text.slice(from, at);
    yield `[masked: ${SECRETS[number - 1]?.kind}]`;
    while (cover[at]) at++;
    from = at;
  }
  yield text.slice(from);
}

/** `text` with each credential replaced by `[masked: kind]`. */
export function maskSecrets(text: string): string {
  const cover = ANY_SECRET.some((pattern) => pattern.test(text)) && coverOf(text);
  return cover ? [...maskedParts(text, cover)].join("") : text;
}

/** The masks in cleaned text. Cleaning breaks any that a person typed, so these are ours. */
export const countMasks = (cleaned: string): number => cleaned.match(MARK)?.length ?? 0;
