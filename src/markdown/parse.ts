// The one place that sets up markdown-it, a CommonMark parser with GitHub's tables whose work is linear in its input.
import createParser, { type MarkdownIt, type Token } from "markdown-it";

/** The parser leaves out whatever is nested deeper than this. */
const MAX_NESTING = 40;

function parserFor({ html }: { html: boolean }): MarkdownIt {
  const parser = createParser({ html, maxNesting: MAX_NESTING });
  // Every address comes through as it was written, for the caller to judge.
  parser.validateLink = () => true;
  parser.normalizeLink = (url) => url;
  parser.normalizeLinkText = (url) => url;
  // Inline tokens have no position, so note where the parser stood when it made each one.
  parser.inline.State = class extends parser.inline.State {
    override push(type: string, tag: string, nesting: -1 | 0 | 1): Token {
      const token = super.push(type, tag, nesting);
      token.map = [this.pos, this.posMax];
      return token;
    }
  };
  return parser;
}

const withHtml = parserFor({ html: true });
const withoutHtml = parserFor({ html: false });

/** Resolves entities and backslash escapes, as a renderer does. */
export const decoded: (text: string) => string = withHtml.utils.unescapeAll;

/** The target of a link or a definition that starts at `index`: where it ends, and the address that it spells. */
export function targetAt(text: string, index: number): { end: number; url: string } | undefined {
  const { ok, pos, str } = withHtml.helpers.parseLinkDestination(text, index, text.length);
  return ok ? { end: pos, url: str } : undefined;
}

const isCutShort = (tokens: Token[]): boolean => tokens.some(({ level }) => level >= MAX_NESTING - 1);

/** The tokens to draw, with HTML as plain text. Undefined if the text is nested too deeply to be parsed whole. */
export function tokensOf(text: string): Token[] | undefined {
  const tokens = withoutHtml.parse(text, {});
  return isCutShort(tokens) ? undefined : tokens;
}

/** What the parser found in a text, by position. */
export interface Outline {
  /** Whether the character at `index` is inside a code block or a code span. */
  isCode(index: number): boolean;
  /** Whether the `=` at `index` may be inside an HTML tag. */
  isHtml(index: number): boolean;
  /** The position of the `]` that ends the label of each link and image. */
  labelEnds: Set<number>;
  /** The targets of definitions, such as `[1]: docs/a.md`. */
  defined: Set<string>;
  /** Whether another parser may see a link at `index` where this one sees none: behind HTML, or in text nested too deeply. */
  isDoubtful(index: number): boolean;
}

const positionsOf = (text: string, pattern: RegExp): number[] =>
  Array.from(text.matchAll(pattern), ({ index }) => index);

const LANDMARK = /[`\]=]/g;
const TAG_AT_LINE_START = /<(?=[a-z][a-z\d-]*[\s/>]|[!?/])(?<=^[ \t>*+\d.)-]*<)/gim;
const [CODE, HTML] = [1, 2];

export function outlineOf(text: string): Outline {
  const env: { references?: Record<string, { href: string; title: string }> } = {};
  const tokens = withHtml.parse(text, env);
  const lineStarts = [0, ...positionsOf(text, /\n|\r(?!\n)/g).map((index) => index + 1)];
  const startOf = (line: number): number => lineStarts[line] ?? text.length;
  const followsBlankLine = (line: number): boolean =>
    line === 0 || /^[\s>]*$/.test(text.slice(startOf(line - 1), startOf(line)));
  const kinds = new Uint8Array(text.length);
  const labelEnds = new Set<number>();

  // A block's content has lost its indents and quote marks, but none of its backticks, brackets or equals signs.
  // Counting those leads from a position in the content back to the one in the text.
  const landmarks = positionsOf(text, LANDMARK);
  let next = 0;
  for (const { type, map, content, children } of tokens) {
    while (map && (landmarks[next] ?? Infinity) < startOf(map[0])) next++;
    // Straight under a line of HTML, an indented line is code to one parser and prose to another.
    if (map && type === "code_block" && followsBlankLine(map[0])) kinds.fill(CODE, startOf(map[0]), startOf(map[1]));
    if (map && type === "fence") kinds.fill(CODE, startOf(map[0] + 1), startOf(map[1]));
    if (type !== "inline") continue;
    const inText = new Map(positionsOf(content, LANDMARK).map((index) => [index, landmarks[next++] ?? text.length]));
    for (const child of children ?? []) {
      const [from = 0, to = 0] = child.map ?? [];
      if (child.type === "code_inline") {
        const closing = new RegExp(`(?<!\`)\`{${child.markup.length}}(?!\`)`, "g");
        closing.lastIndex = from + child.markup.length;
        kinds.fill(CODE, inText.get(from) ?? 0, inText.get(closing.exec(content)?.index ?? -1) ?? 0);
      }
      if (child.type === "html_inline") {
        for (const index of positionsOf(child.content, /=/g)) kinds[inText.get(from + index) ?? -1] = HTML;
      }
      const isLabelled = child.type === "link_open" && child.markup !== "autolink";
      const labelEnd = child.type === "image" ? from + 2 + child.content.length : isLabelled ? to : -1;
      // A link that refers to a definition has a label, and no target behind it.
      if (!child.meta?.label) labelEnds.add(inText.get(labelEnd) ?? -1);
    }
  }
  // A block of HTML can leave a tag open for the rest of the page, and parsers differ on where one starts.
  const htmlFrom = positionsOf(text, TAG_AT_LINE_START).find((index) => kinds[index] !== CODE) ?? text.length;
  const doubtfulFrom = isCutShort(tokens) ? 0 : htmlFrom;
  const isDoubtful = (index: number): boolean => kinds[index] !== CODE && index >= doubtfulFrom;
  const defined = new Set(Object.values(env.references ?? {}).map(({ href }) => href));
  return {
    isCode: (index) => kinds[index] === CODE,
    isHtml: (index) => kinds[index] === HTML || isDoubtful(index),
    labelEnds,
    defined,
    isDoubtful,
  };
}
