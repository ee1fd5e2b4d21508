// Finds the addresses that Slack or GitHub would link in running text, with no markup around them. It needs no parser,
// so it also serves to note the addresses in every message that is read.

/** The start of an address that is a link wherever it stands, even inside a word. */
const WEB_START = /(?:https?|mailto|xmpp):[/\\%&@\p{L}\p{N}]|(?<![a-z\d])www\.[.,;:!?'"*_~)]*[^ \t\r\n.,;:!?'"*_~)]/u
  .source;
const NAME = `(?=[\\p{L}\\p{N}])(?:(?!${WEB_START})[\\p{L}\\p{N}_.-])+`;
const EMAIL = /@(?<=(?<mailbox>[\w.+-]+)@)[\w-]*(?:\.[\w-]+)*\.[\w-]*[a-z]/.source;
const START = `${WEB_START}|(?<name>${NAME})|${EMAIL}`;

/** What follows a name when the address has a path, a query or a fragment. */
const PATH = /^(?::\d{1,5})?[/?#][.,;:!?)]{0,4}(?:[^\s.,;:!?)]|(?<=[.,;:!?)]{4})\S)/;

/** Many top-level domains are also common field names, such as `id` and `name`. These are not, so they count in code too. */
const NEVER_A_FIELD = /^(?:com|net|org|edu|gov|xn--|\P{ASCII}+)$/u;
/** Countries' domains that are far more often the end of a file's name, as in `deploy.prod.sh`. */
export const FILE_NAME = /^[\w-]+(?:\.[\w-]+)+\.(?:sh|py|md|rs|tf)\.*$/;

/** Up to four of these may follow an address without being meant as part of it, as in `).**`. */
const CLOSING_MARK = /[.,;:!?'"`*_~)\]}>|”’。、，）」]$/;
const MAX_CLOSING_MARKS = 4;

/** An address on Slack's own site. */
export const SLACK_LINK = /^https?:\/\/(?:[\w-]+\.)*slack(?:-gov)?\.com\//i;

export interface Address {
  /** Where it starts in the text. */
  index: number;
  /** All that may belong to the address, and then that without each of its closing punctuation marks. */
  readings: [string, ...string[]];
  /** The likeliest of `readings`. */
  url: string;
}

export interface ScanContext {
  isTld(label: string): boolean;
  isCode(index: number): boolean;
}

/** Whether a dotted name starts a link. A plain `name.tld` is left out, since it has no part that could carry data. */
function startsLink(name: string, after: string, isCode: boolean, { isTld }: ScanContext): boolean {
  if (after.startsWith("://")) return true;
  const labels = name.split(".").filter((label) => label !== "");
  const hasPath = PATH.test(after);
  if (!hasPath && (labels.length < 3 || FILE_NAME.test(name))) return false;
  if (/^\d+(?:\.\d+){3}$/.test(name)) return hasPath;
  const tld = /^(?:xn--|[a-z]+|\p{L}+)/u.exec(labels.slice(1).at(-1)?.toLowerCase() ?? "")?.[0];
  return tld !== undefined && isTld(tld) && (hasPath || NEVER_A_FIELD.test(tld) || !isCode);
}

export function readingsOf(written: string): Address["readings"] {
  const readings: Address["readings"] = [written];
  for (let rest = written; readings.length <= MAX_CLOSING_MARKS && CLOSING_MARK.test(rest); readings.push(rest)) {
    rest = rest.slice(0, -1);
  }
  return readings;
}

const closesItsBrackets = (link: string): boolean => link.split("(").length <= link.split(")").length;

export function addressAt(index: number, written: string): Address {
  const readings = readingsOf(written);
  return { index, readings, url: readings.findLast(closesItsBrackets) ?? String(readings.at(-1)) };
}

/** A link runs to the next space, since a renderer may take all of that in. In code it also ends with its string. */
function wordAt(text: string, index: number, isCode: boolean): string {
  const word = !isCode ? /[^ \t\r\n]+/y : text[index - 1] === "'" ? /[^ \t\r\n'"`<]+/y : /[^ \t\r\n"`<]+/y;
  word.lastIndex = index;
  return word.exec(text)?.[0] ?? "";
}

export function bareLinks(text: string, context: ScanContext): Address[] {
  const found: Address[] = [];
  const start = new RegExp(START, "giu");
  for (let match = start.exec(text), end = 0; match; match = start.exec(text)) {
    const { name, mailbox } = match.groups ?? {};
    const after = text.slice(start.lastIndex, start.lastIndex + 12);
    const isCode = context.isCode(match.index);
    if (name ? !startsLink(name, after, isCode, context) : mailbox && isCode && !PATH.test(after)) {
      // An email address in code is no link, but its domain may be one.
      if (mailbox) start.lastIndex = match.index + 1;
      continue;
    }
    const index = Math.max(end, match.index - (mailbox?.length ?? 0));
    const written = mailbox && !PATH.test(after) ? text.slice(index, start.lastIndex) : wordAt(text, index, isCode);
    found.push(addressAt(index, written));
    end = index + written.length;
    start.lastIndex = end;
  }
  return found;
}

/** An address that stops at a separator, or inside a word such as München, has not ended. */
const GOES_ON = /^(?:[/=#?&-].|.\p{Script=Latin})/u;

/** The web addresses inside a link that its writer may have meant to end sooner, where prose goes on without a space. */
export const addressesWithin = ({ index, readings: [link] }: Address): Address[] =>
  Array.from(link.matchAll(/https?:\/\/(?:(?!["'`|<>,[\]])[!-~])+/gi))
    .filter(({ 0: url, index: at }) => at + url.length < link.length && !GOES_ON.test(link.slice(at + url.length - 1)))
    .map((match) => addressAt(index + match.index, match[0]));
