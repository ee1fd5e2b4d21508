// Finds all that Slack, CommonMark or GitHub would make a link or load as an image.
import tlds from "tlds" with { type: "json" };
import { type Address, bareLinks, type ScanContext } from "./bare-links.js";
import { decoded, type Outline, outlineOf, targetAt } from "./parse.js";

export interface FoundLink extends Address {
  /**
   * `target`: of a Markdown link, image or definition. `attribute`: of an HTML tag. `angled`: `<url>`, or Slack's
   * `<url|label>`. `bare`: in running text. `escaped`: a word that is a link once its entities and escapes are resolved.
   */
  form: "target" | "attribute" | "angled" | "bare" | "escaped";
  /** Where the link ends in the text. */
  end: number;
  /** For a target, the position of its `(` or `:`. For an attribute, of its `=`. */
  opener?: number;
  /** The label of Slack's `<url|label>`. */
  label?: string;
  /** Where more text follows so closely that a renderer which knows no Markdown would take it into the link. */
  runsOnAt?: number;
  inCode: boolean;
}

type Marked = Omit<FoundLink, "inCode">;

const TLDS = new Set([...tlds, "xn--"]);
const isTld = (label: string): boolean => TLDS.has(label);

/** Spaces, and at most one line break with the marks of a block quote behind it. */
const GAP = String.raw`[ \t]*(?:(?:\r\n?|\n)[ \t>]*)?`;
const URL_ATTRIBUTE = "href|src|srcset|srcdoc|poster|action|background|data|cite|ping|style|content";
const MARKUP = [
  String.raw`\](?<target>[(:])${GAP}`,
  String.raw`(?<![\w?&.-])(?:${URL_ATTRIBUTE})${GAP}(?<equals>=)${GAP}(?=(?<value>"[^"]{0,4000}|'[^']{0,4000}|[^ \t\r\n>]{1,4000}))`,
  String.raw`<(?<angled>[a-z][a-z\d+.-]{1,31}:[^<>|\n]*|[\w.!#$%&'*+/=?^\x60{|}~-]+@[a-z\d.-]+)(?:\|(?<label>[^<>\n]*))?>`,
].join("|");

/** An address that names another site. It is judged even where our parser sees no link, since another parser may. */
const leadsOut = (url: string): boolean => /^(?:[/\\]{2}[^/\\]|https?:|[a-z]+:\/\/)/i.test(url.replace(/[\0- ]/g, ""));

/** An address on the reader's own machine. In code nothing loads it, and it cannot take data anywhere. */
const LOOPBACK = /^(?:[a-z]+:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:[/?#][\w/?#=&%.:{}$-]*)?$/;

/** What may follow a link's closing bracket. Behind a real Markdown link, prose in another script may follow too. */
const AFTER_LINK = /^[^\sa-z\d]{0,4}(?![!-Z\\-~])/i;
const AFTER_LOOKALIKE = /^[.,;:!?'"*_~)]{0,4}(?:[ \t\r\n]|$)/;

function targetLink(text: string, bracket: number, index: number, outline: Outline): Marked | undefined {
  const target = targetAt(text, index);
  // GitHub also takes a target that leaves a bracket open, which CommonMark does not.
  const unbalanced = target
    ? undefined
    : /^[^ \t\r\n]{300}|^[^ \t\r\n(]*\([^ \t\r\n]*/.exec(text.slice(index, index + 300))?.[0];
  const { url, end } = target ?? { url: decoded(unbalanced ?? ""), end: index + (unbalanced?.length ?? 0) };
  const inCode = outline.isCode(bracket);
  const isInline = text[bracket + 1] === "(";
  const isParsed = isInline ? outline.labelEnds.has(bracket) : outline.defined.has(url) && !inCode;
  // A fragment alone stays on the page.
  const isLink =
    leadsOut(url) || ((isParsed || outline.isDoubtful(bracket) || (!target && !inCode)) && /^[^#]/.test(url));
  if (!isLink) return undefined;
  const closed = text[end] === ")" ? end + 1 : end;
  const isEnded = inCode || (isParsed ? AFTER_LINK : AFTER_LOOKALIKE).test(text.slice(closed, closed + 6));
  const readings: FoundLink["readings"] = [text.slice(index, end).replace(/^<(.*)>$/s, "$1")];
  const runsOnAt = isEnded ? undefined : closed;
  return { form: "target", index, end, url, readings, opener: bracket + 1, runsOnAt };
}

/** `value` is an attribute's value as it starts at `start`, with its opening quote if it has one. */
function attributeLink(
  text: string,
  opener: number,
  start: number,
  value: string,
  outline: Outline,
): Marked | undefined {
  const written = value.replace(/^["']/, "");
  const url = decoded(written);
  if (!leadsOut(url) && !outline.isHtml(opener)) return undefined;
  const end = start + value.length;
  const isEnded = (written !== value && outline.isHtml(opener)) || AFTER_LOOKALIKE.test(text.slice(end, end + 6));
  const runsOnAt = isEnded ? undefined : end;
  return { form: "attribute", index: end - written.length, end, url, readings: [written], opener, runsOnAt };
}

/** The links that markup makes, in order. */
function markedLinks(text: string, outline: Outline): FoundLink[] {
  const links: FoundLink[] = [];
  const firstTag = text.search(/<[a-z]/i);
  const markup = new RegExp(MARKUP, "dgi");
  let definitionEnd = 0;
  for (let match = markup.exec(text); match; match = markup.exec(text)) {
    const { target, value, angled, label } = match.groups ?? {};
    const inCode = outline.isCode(match.index);
    let link: Marked | undefined;
    if (target === "(" || (target === ":" && match.index >= definitionEnd)) {
      link = targetLink(text, match.index, markup.lastIndex, outline);
      // Each word is read once as a definition's target, which keeps the scan linear.
      if (target === ":") definitionEnd = (targetAt(text, markup.lastIndex)?.end ?? 0) - 2;
    } else if (value !== undefined && firstTag >= 0 && firstTag < match.index) {
      const opener = match.indices?.groups?.equals?.[0] ?? match.index;
      link = attributeLink(text, opener, markup.lastIndex, value, outline);
    } else if (angled !== undefined && (leadsOut(angled) || !(inCode || /\s/.test(angled)))) {
      const index = match.index + 1;
      link = { form: "angled", index, end: index + angled.length, url: angled, readings: [angled], label };
    }
    if (link) links.push({ ...link, inCode });
    markup.lastIndex = link?.end ?? match.index + 1;
  }
  return links;
}

/** `text` with spaces in place of `links`, so that the search for bare links neither finds them again nor runs into them. */
function without(text: string, links: FoundLink[], { labelEnds }: Outline): string {
  let rest = "";
  for (const { index, end, opener = 0, url, form } of links) {
    const start = form === "target" && labelEnds.has(opener - 1) && leadsOut(url) ? opener - 1 : index;
    rest += text.slice(rest.length, start).padEnd(end - rest.length);
  }
  return rest + text.slice(rest.length);
}

/** Words such as `secret&#64;evil.com`, which GitHub links after it has resolved the entity. */
function escapedLinks(text: string, { isCode }: Outline): FoundLink[] {
  const prose: ScanContext = { isTld, isCode: () => false };
  return Array.from(text.matchAll(/[^ \t\r\n]+/g)).flatMap(({ 0: word, index }) => {
    if (!/[&\\]/.test(word) || (isCode(index) && isCode(index + word.length - 2))) return [];
    const plain = new Set(bareLinks(word, prose).map(({ url }) => decoded(url)));
    const hidden = bareLinks(decoded(word), prose).filter(({ url }) => !plain.has(url));
    return hidden.map(
      (address): FoundLink => ({ ...address, form: "escaped", index, end: index + word.length, inCode: false }),
    );
  });
}

/** Every link in a text, in order of position. An `escaped` link may overlap the others. */
export function findLinks(text: string): FoundLink[] {
  const outline = outlineOf(text);
  const marked = markedLinks(text, outline);
  const unmarked = without(text, marked, outline);
  const bare = bareLinks(unmarked, { isTld, isCode: outline.isCode }).map(
    (address): FoundLink => ({
      ...address,
      form: "bare",
      end: address.index + address.readings[0].length,
      inCode: outline.isCode(address.index),
    }),
  );
  return [...marked, ...bare, ...escapedLinks(unmarked, outline)]
    .filter(({ inCode, url }) => !(inCode && LOOPBACK.test(url) && url.split("://").length <= 2))
    .sort((one, other) => one.index - other.index);
}
