// Slack labels a mention or a link with the channel's name, which the reading credential may see and the requester not.
import { slackAddressIn } from "../../domain/slack-address.js";

const CHANNEL = "[CGD][A-Z0-9]{1,31}";
/** One level of brackets may nest. A label ends at the next bare bracket, which keeps the scan linear. */
const LABEL = String.raw`(?<!\\)\[((?:[^[\]\\]|\\.|\[[^[\]]*\])*)\]`;

/** In a Markdown table, the bar has a backslash before it. */
const MRKDWN_MENTION = new RegExp(String.raw`<#(${CHANNEL})\\?\|[^<>]*>`, "g");
const MARKDOWN_MENTION = new RegExp(String.raw`!?${LABEL}\(#(${CHANNEL})\)`, "g");
const MRKDWN_LINK = /<(https?:\/\/[^\s<>|]+?)\\?\|([^<>]*)>/g;
const MARKDOWN_LINK = new RegExp(String.raw`!?${LABEL}\((https?:\/\/[^\s()[\]]+)(?: "[^"\n]*")?\)`, "g");
/** Up to the next space, since Markdown may escape or style a part of the name. `#123` is a ticket's number. */
const CHANNEL_NAME = /#(?!\d+(?![\p{L}\p{N}\\_-]))\s?\S+/gu;

/** A `#name` in the label becomes the channel's id. Any other label of a link to a channel may be its bare name. */
export function safeLabel(label: string, url: string): string {
  const place = label ? slackAddressIn(url) : undefined;
  if (!place || place.kind === "file") return label;
  const safe = label.replace(CHANNEL_NAME, `#${place.conversation}`);
  return safe === label && place.kind === "channel" ? "" : safe;
}

function relabelled(link: string, label: string, url: string): string {
  const safe = safeLabel(label, url);
  if (safe === label) return link;
  return safe ? `${safe} (${url})` : url;
}

/** The same for every mention and link in a text that stays as it is written, such as a canvas's Markdown. */
export function hideChannelLabels(text: string): string {
  return text
    .replace(MRKDWN_MENTION, "<#$1>")
    .replace(MARKDOWN_MENTION, "<#$2>")
    .replace(MRKDWN_LINK, (link, url: string, label: string) => relabelled(link, label, url))
    .replace(MARKDOWN_LINK, relabelled);
}
