// The one grammar of Slack's addresses. It says what a path names; the adapter decides whose workspace that is in.
import { CONVERSATION_ID, FILE_ID, WORKSPACE_ID } from "./facts.js";

/** The URL parser takes quadratic time over a long host outside ASCII. */
export const MAX_URL_CHARACTERS = 4000;

const FILE_AREAS = ["files", "docs", "lists"];

export const SLACK_HOSTNAME = /(?:^|\.)slack(?:-gov)?\.com$/;

/** Found in every path that names a place, with whatever prose around it, and in some that name none. */
export const SLACK_PATH = new RegExp(`(?:archives|client|${FILE_AREAS.join("|")})(?:/|%2[Ff])+[A-Z][A-Z0-9]`);

export type SlackAddress = {
  /** The path's first segment, such as `archives` or `client`. */
  area: string;
  /** The workspaces and organisations that the path names. */
  teams: string[];
} & (
  | { kind: "file"; file: string }
  | { kind: "channel"; conversation: string }
  /** `message` is missing when the link is damaged. Then it is still no link to the whole channel. */
  | { kind: "message"; conversation: string; message?: string; thread?: string }
);

/** The sign-in page keeps the link that was asked for in `redir`. */
export function pastSignIn(url: URL): URL | null {
  const redirect = url.pathname === "/" ? url.searchParams.get("redir") : null;
  return redirect === null ? url : URL.parse(redirect, url.href);
}

export function slackAddressOf(url: URL): SlackAddress | undefined {
  const path = url.pathname.split("/").filter(Boolean);
  const [area = "", owner = "", id = ""] = path;
  const thread = url.searchParams.get("thread_ts") ?? "";
  const under = (segments: string[]) => ({ area, teams: segments.filter((segment) => WORKSPACE_ID.test(segment)) });

  if (FILE_AREAS.includes(area)) return FILE_ID.test(id) ? { ...under([owner]), kind: "file", file: id } : undefined;
  const archives = path.indexOf("archives");
  if (archives >= 0) return inConversation(under(path.slice(0, archives)), path.slice(archives + 1), thread);
  if (area !== "client" || !WORKSPACE_ID.test(owner)) return undefined;
  // The thread pane can show another conversation than the one that is open beside it.
  const pane = path[3] === "thread" && path[4]?.includes("-") ? path[4].split("-") : undefined;
  return inConversation(under([owner]), pane ?? path.slice(2), thread);
}

/** What an address would name if it were Slack's, on any host. For deciding what to hide, never what to read. */
export function slackAddressIn(address: string): SlackAddress | undefined {
  const parsed = URL.parse(address.slice(0, MAX_URL_CHARACTERS), "https://slack.com");
  const url = parsed && pastSignIn(parsed);
  return url ? slackAddressOf(url) : undefined;
}

function inConversation(
  under: Pick<SlackAddress, "area" | "teams">,
  [conversation = "", segment]: string[],
  threadParam: string,
): SlackAddress | undefined {
  if (!CONVERSATION_ID.test(conversation)) return undefined;
  if (segment === undefined && threadParam === "") return { ...under, kind: "channel", conversation };
  const thread = /^\d{1,10}\.\d{6}(?!\d)/.exec(threadParam)?.[0];
  const message = segment === undefined ? thread : tsOf(segment);
  return { ...under, kind: "message", conversation, message, ...(thread && thread !== message && { thread }) };
}

function tsOf(segment: string): string | undefined {
  if (/^\d{10}\.\d{6}$/.test(segment)) return segment;
  const digits = /^p(\d{7,16})(?!\d)/.exec(segment)?.[1];
  if (!digits) return undefined;
  // Slack's own samples have 15 digits: the fraction lacks a leading zero.
  if (digits.length === 15) return `${digits.slice(0, 10)}.0${digits.slice(10)}`;
  return `${digits.slice(0, -6)}.${digits.slice(-6)}`;
}
