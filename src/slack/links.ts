import { CONVERSATION_ID } from "../domain/facts.js";
import type { Message } from "../domain/message.js";
import type { Link } from "../domain/platform.js";
import { MAX_URL_CHARACTERS, pastSignIn, slackAddressOf } from "../domain/slack-address.js";

export interface Site {
  /** As auth.test gives it: `https://acme.slack.com/`. */
  url: string;
  teamId: string;
  enterpriseId?: string;
  /** Further hostnames of this workspace, such as its Enterprise Grid organisation's. */
  linkHosts: string[];
}

interface Addresses {
  ownHostnames: string[];
  /** Slack's hostnames for all workspaces. A link there is ours unless it names another team. */
  commonHostnames: string[];
  teams: string[];
}

// No repetition in these patterns can run past the character that starts its pattern, so a scan takes linear time.
const WRAPPED = /<((?:[#@!]|[a-z][a-z0-9+.-]{0,31}:)[^<>|\s]*)(?:\|[^<>]*)?>/;
const MARKDOWN_LABEL = /\[[^[\]]*\]\((?=<?[a-z][a-z0-9+.-]{0,31}:)/;
const SCHEME = /https?:\/\//;
const OPENING = [WRAPPED, MARKDOWN_LABEL, SCHEME].map((form) => form.source).join("|");

const SECOND_SCHEME = /.https?:\/\//i;
/** Matches what stands before a URL that is only a query value of another address, as in `zoom://join?next=`. */
const QUERY_KEY = /[?&][\w.-]{1,64}=$/;
const BRACKET_OR_END = /[()[\]]|[\s<>"`]|(?!\p{ASCII})\p{P}/u;
const URL_CHARACTERS = /^[\w.~%/:@-]*(?:[?#][\w.~%/:@?#&;=+-]*)?/;
const PROSE_AFTER_PATH = /^([^?#]*?\/archives\/[A-Z0-9]{2,32}(?:\/p\d{7,16})?)[.:_~@-]/;

export function permalink(
  site: Pick<Site, "url">,
  conversation: string,
  message?: Pick<Message, "id" | "thread">,
): string {
  const channel = `${site.url.replace(/\/$/, "")}/archives/${conversation}`;
  if (!message) return channel;
  const link = `${channel}/p${message.id.replace(".", "")}`;
  const isReply = message.thread !== undefined && message.thread !== message.id;
  return isReply ? `${link}?thread_ts=${message.thread}&cid=${conversation}` : link;
}

/** The links into this workspace, in order of appearance, duplicates included. Labels are never searched. */
export function findLinks(text: string, site: Site): Link[] {
  const addresses = addressesOf(site);
  const found: Link[][] = [];
  const opening = new RegExp(OPENING, "gi");
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const [whole, wrapped] = match;
    if (wrapped?.startsWith("#")) {
      const conversation = wrapped.slice(1);
      if (!CONVERSATION_ID.test(conversation)) continue;
      found.push([{ kind: "channel", conversation, url: permalink(site, conversation), index: match.index }]);
    } else if (wrapped) {
      found.push(wrappedLinks(wrapped, match.index + 1, addresses));
    } else if (!whole.startsWith("[")) {
      opening.lastIndex = endOfUrls(text, match.index);
      if (QUERY_KEY.test(text.slice(Math.max(0, match.index - 66), match.index))) continue;
      found.push(bareLinks(text.slice(match.index, opening.lastIndex), match.index, addresses));
    }
  }
  return found.flat();
}

function addressesOf({ url, linkHosts, teamId, enterpriseId }: Site): Addresses {
  const hostname = URL.parse(url)?.host ?? "";
  const domain = hostname.endsWith(".slack-gov.com") ? "slack-gov.com" : "slack.com";
  return {
    ownHostnames: [hostname, ...linkHosts.map((name) => name.toLowerCase())],
    commonHostnames: [domain, `app.${domain}`],
    teams: enterpriseId ? [teamId, enterpriseId] : [teamId],
  };
}

function wrappedLinks(wrapped: string, start: number, addresses: Addresses): Link[] {
  if (!SECOND_SCHEME.test(wrapped)) {
    const link = toLink(wrapped, start, addresses);
    return link ? [link] : [];
  }
  // Slack wraps links that were pasted with no space between them as one. Another site's URL stays whole.
  const links = bareLinks(wrapped, start, addresses);
  return links[0]?.index === start ? links : [];
}

/** Where unwrapped URLs stop: at a space, a quote, punctuation outside ASCII, or a bracket that they did not open. */
function endOfUrls(text: string, start: number): number {
  const stop = new RegExp(BRACKET_OR_END, "gu");
  stop.lastIndex = start;
  let open = 0;
  for (let match = stop.exec(text); match; match = stop.exec(text)) {
    // A Markdown label may follow directly, and it must be seen as one.
    if (match[0] === "[" && startsLabel(text, match.index)) return match.index;
    if ("([".includes(match[0])) open++;
    else if (open > 0 && ")]".includes(match[0])) open--;
    else return match.index;
  }
  return text.length;
}

function startsLabel(text: string, index: number): boolean {
  const label = new RegExp(MARKDOWN_LABEL, "iy");
  label.lastIndex = index;
  return label.test(text);
}

/** `urls` may hold several links with no space between them, or one URL that carries another. */
function bareLinks(urls: string, start: number, addresses: Addresses): Link[] {
  const links: Link[] = [];
  let index = start;
  for (const piece of urls.split(/(?=https?:\/\/)/i)) {
    const link = toLink(withoutProse(piece), index, addresses);
    if (link) links.push(link);
    const carriesTheRest = piece.endsWith("=") || (!link && /[?#]|\/$/.test(piece));
    if (carriesTheRest) break;
    index += piece.length;
  }
  return links;
}

function withoutProse(piece: string): string {
  const [candidate = ""] = (URL_CHARACTERS.exec(piece)?.[0] ?? "").split(/&[lg]t;/, 1);
  const url = PROSE_AFTER_PATH.exec(candidate)?.[1] ?? candidate;
  let end = url.length;
  while (end > 0 && ".:;?#&_~-".includes(url.charAt(end - 1))) end--;
  return url.slice(0, end);
}

function toLink(written: string, index: number, addresses: Addresses): Link | undefined {
  if (written.length > MAX_URL_CHARACTERS) return undefined;
  const url = written.replaceAll("&amp;", "&");
  const parsed = URL.parse(url);
  if (!parsed || !isOurs(parsed, addresses)) return undefined;
  const final = pastSignIn(parsed);
  const address = final && isOurs(final, addresses) && slackAddressOf(final);
  if (!address) return undefined;
  // The web client shows any workspace, whichever hostname it was opened on.
  const isOursByHostname = addresses.ownHostnames.includes(final.host) && address.area !== "client";
  if (!isOursByHostname && address.teams.some((team) => !addresses.teams.includes(team))) return undefined;
  if (address.kind === "file") return { kind: "file", file: address.file, url, index };
  if (address.kind === "channel") return { kind: "channel", conversation: address.conversation, url, index };
  const { conversation, message, thread } = address;
  return message ? { kind: "message", conversation, message, ...(thread && { thread }), url, index } : undefined;
}

function isOurs(url: URL, { ownHostnames, commonHostnames }: Addresses): boolean {
  if (!/^https?:$/.test(url.protocol) || url.username || url.password) return false;
  return ownHostnames.includes(url.host) || commonHostnames.includes(url.host);
}
