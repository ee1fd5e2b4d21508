const CHANNEL = "[CGD][A-Z0-9]{1,31}";
/** One level of brackets may nest. A label ends at the next bare bracket, which keeps the scan linear. */
const LABEL = String.raw`(?<!\\)\[((?:[^[\]\\]|\\.|\[[^[\]]*\])*)\]`;

const MRKDWN_MENTION = new RegExp(`<#(${CHANNEL})\\|[^<>]*>`, "g");
const MARKDOWN_MENTION = new RegExp(String.raw`!?${LABEL}\(#(${CHANNEL})\)`, "g");
const MRKDWN_LINK = /<(https?:\/\/[^\s<>|]+)\|([^<>]*)>/g;
const MARKDOWN_LINK = new RegExp(String.raw`!?${LABEL}\((https?:\/\/[^\s()[\]]+)(?: "[^"\n]*")?\)`, "g");
const CHANNEL_PATH = new RegExp(`/(?:archives|client/[TE][A-Z0-9]+)/${CHANNEL}(/[^?#]+)?(?=/?(?:[?#]|$))`);

/** Slack labels a link to a channel with the channel's name, and a link to a message with `#name` at times. */
export function labelsChannel(url: string, label: string): boolean {
  const path = CHANNEL_PATH.exec(url);
  return path !== null && (path[1] === undefined || label.includes("#"));
}

/** Leaves a channel's id or URL and drops its label, which the reading credential may see and the requester not. */
export function hideChannelLabels(text: string): string {
  return text
    .replace(MRKDWN_MENTION, "<#$1>")
    .replace(MARKDOWN_MENTION, "<#$2>")
    .replace(MRKDWN_LINK, (link, url: string, label: string) => (labelsChannel(url, label) ? url : link))
    .replace(MARKDOWN_LINK, (link, label: string, url: string) => (labelsChannel(url, label) ? url : link));
}
