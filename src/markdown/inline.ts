// Turns the text of one paragraph, heading or table cell into rich text elements.
import type { Token } from "markdown-it";
import type { RichTextElement, TextStyle } from "../domain/slack-message.js";
import { SLACK_LINK } from "./bare-links.js";
import { findLinks } from "./links.js";
import { MENTION, mentionText, type Names, withoutBroadcasts } from "./mentions.js";

export interface DrawOptions {
  names: Names;
  /** `shown` writes each link's address beside its label, for text that a person will vouch for. */
  addresses: "hidden" | "shown";
}

/** Slack takes 3,000 characters in an address. A longer one is drawn as text. */
const MAX_URL_CHARACTERS = 1_500;
/** One definition can be used by any number of links. Past this much repetition, links are drawn as their labels. */
const MAX_REPEATED_URL_CHARACTERS = 50_000;

/** Unicode keeps these two characters for a program's own use, and the parser lets no entity spell them. */
const STAND_IN = /\ufdd0(\d+)\ufdd1/;
const EMOJI = /(?<![\w:]):([+-]1|100|[a-z][a-z\d_+-]{0,60}):(?![\w])/;
const STYLES: Record<string, keyof TextStyle> = { strong: "bold", em: "italic", s: "strike" };

/** A bare link or a mention, which is lifted out of the text so that the parser finds no emphasis inside it. */
interface Lifted {
  written: string;
  text: string;
  url?: string;
}

/** The address to open for a link, if it is of a kind that Slack should open. */
function openable(address: string): string | undefined {
  const url = address.replaceAll("&amp;", "&");
  if (url.length > MAX_URL_CHARACTERS || /\s/.test(url)) return undefined;
  if (/^(?:https?:\/\/|mailto:)./i.test(url)) return url;
  if (/^[\w.+-]+@[\w.-]+$/.test(url)) return `mailto:${url}`;
  return /^www\.|^[\w.-]+\.[a-z]+\//i.test(url) ? `https://${url}` : undefined;
}

export class InlineDrawer {
  /** The text to parse. */
  readonly markdown: string;
  readonly #lifted: Lifted[] = [];
  /** The only addresses that may become links: those that the link check, with the same finder, has judged. */
  readonly #judged = new Set<string>();
  #urlBudget: number;

  constructor(
    checked: string,
    private readonly options: DrawOptions,
  ) {
    const text = checked.replace(/[\ufdd0\ufdd1]/g, "\ufffd");
    let markdown = "";
    let at = 0;
    for (const { form, index, end, url, label, inCode } of findLinks(text)) {
      if (form === "target") this.#judged.add(url);
      if (inCode || (form !== "bare" && form !== "angled")) continue;
      const closing = label === undefined ? end + 1 : end + label.length + 2;
      const [from, to] = form === "bare" ? [index, index + url.length] : [index - 1, closing];
      if (from < at) continue;
      this.#judged.add(url);
      markdown += text.slice(at, from) + this.#lift({ written: text.slice(from, to), text: label || url, url });
      at = to;
    }
    this.markdown = (markdown + text.slice(at)).replace(MENTION, (written, target: string, label?: string) =>
      this.#lift({ written: this.asWritten(written), text: this.asWritten(mentionText(target, label, options.names)) }),
    );
    this.#urlBudget = text.length + MAX_REPEATED_URL_CHARACTERS;
  }

  #lift(lifted: Lifted): string {
    return `\ufdd0${this.#lifted.push(lifted) - 1}\ufdd1`;
  }

  /** Puts back what was lifted, as the model wrote it. */
  asWritten(text: string): string {
    return text.replace(new RegExp(STAND_IN, "g"), (_, index: string) => this.#lifted[Number(index)]?.written ?? "");
  }

  /** A label could disguise where a link leads, so the address is shown when the label itself looks like one. */
  #link(address: string, label: string, style: TextStyle): RichTextElement[] {
    this.#urlBudget -= address.length;
    if (this.#urlBudget < 0) return [textElement(label, style)];
    const url = this.#judged.has(address) ? openable(address) : undefined;
    const isShown = this.options.addresses === "shown";
    // Slack may preview a linked message even when unfurling is off, and a shared answer may link a private one.
    const isPlain = url === undefined || (isShown && SLACK_LINK.test(url));
    const linked = (text: string): RichTextElement =>
      isPlain ? textElement(text, style) : { ...textElement(text, style), type: "link", url };
    if (label.trim() === "" || label === address) return [linked(address.replaceAll("&amp;", "&"))];
    const looksLikeAddress = /:\/\/|\.(?:com|net|org|io)\b|^www\./i.test(label);
    if (!isShown && !isPlain && !looksLikeAddress && label.length <= MAX_URL_CHARACTERS) return [linked(label)];
    return [textElement(`${label} (`, style), linked(address), textElement(")", style)];
  }

  #text(content: string, style: TextStyle): RichTextElement[] {
    return content.split(STAND_IN).flatMap((piece, index): RichTextElement[] => {
      const lifted = index % 2 === 1 ? this.#lifted[Number(piece)] : undefined;
      if (lifted?.url) return this.#link(lifted.url, lifted.text, style);
      if (lifted) return [textElement(withoutBroadcasts(lifted.text), style)];
      const pieces = withoutBroadcasts(piece.replace(/<br ?\/?>/gi, "\n")).split(EMOJI);
      return pieces.map((text, at) => (at % 2 === 1 ? { type: "emoji", name: text } : textElement(text, style)));
    });
  }

  #labelOf(tokens: Token[]): string {
    const label = tokens.map(({ type, content }) => (type.endsWith("break") ? " " : content)).join("");
    return withoutBroadcasts(label.replace(new RegExp(STAND_IN, "g"), (_, at) => this.#lifted[Number(at)]?.text ?? ""));
  }

  /** The elements for an `inline` token. An image is drawn as a link, so that Slack loads nothing. */
  elementsOf(inline: Token, base: TextStyle = {}): RichTextElement[] {
    const elements: RichTextElement[][] = [];
    const open: (keyof TextStyle)[] = [];
    let link: { address: string; label: Token[] } | undefined;
    for (const token of inline.children ?? []) {
      const { type, tag, nesting, content } = token;
      const style: TextStyle = { ...base };
      for (const name of new Set(open.slice(-8))) style[name] = true;
      const styled = STYLES[tag];
      const address = (): string => this.asWritten(String(token.attrGet("href") ?? token.attrGet("src")));
      if (link && type === "link_close") {
        elements.push(this.#link(link.address, this.#labelOf(link.label), style));
        link = undefined;
      } else if (link) link.label.push(token);
      else if (type === "link_open") link = { address: address(), label: [] };
      else if (type === "image") elements.push(this.#link(address(), this.#labelOf(token.children ?? []), style));
      else if (styled && nesting === 1) open.push(styled);
      else if (styled) open.pop();
      else if (type === "code_inline") elements.push([textElement(this.asWritten(content), { ...style, code: true })]);
      else elements.push(this.#text(type.endsWith("break") ? "\n" : content, style));
    }
    return joined(elements.flat());
  }
}

export const textElement = (text: string, style: TextStyle = {}): Extract<RichTextElement, { type: "text" }> => ({
  type: "text",
  text,
  ...(Object.keys(style).length > 0 && { style }),
});

/** Joins neighbouring text of one style, and drops empty text, which Slack refuses. */
export function joined(elements: RichTextElement[]): RichTextElement[] {
  const result: RichTextElement[] = [];
  for (const element of elements) {
    const last = result.at(-1);
    if (element.type !== "text") result.push(element);
    else if (last?.type === "text" && JSON.stringify(last.style) === JSON.stringify(element.style)) {
      last.text += element.text;
    } else if (element.text !== "") result.push({ ...element });
  }
  return result;
}
