import { ReadgateError } from "./error.js";
import type { Publication, SlackMessage } from "./types.js";

/** Slack's limit is 3,000. The rest is room to close a code block and open it again in the next section. */
const MAX_SECTION_CHARACTERS = 2_990;
/** Slack allows 50 blocks, but turns a message away well before they are all full. */
const SECTIONS_PER_MESSAGE = 4;
const MAX_LINK_CHARACTERS = 1_500;
const MAX_PREVIEW_CHARACTERS = 200;

/** It ends no later than the check takes a link to end, so it holds nothing that was not checked. */
const URL_FORM = /https?:\/\/(?:[^\s<>|()[\]]|\([^\s<>|()[\]]*\))+(?<![.,;:!?'"`*_~])/.source;
/** A link in Slack's form, a bare link, or else a word up to the next link, or a space. */
const TOKEN = new RegExp(
  String.raw`<(${URL_FORM})(?:\|([^<>]{0,200}))?>|(${URL_FORM})|\S(?:(?!<?https?:\/\/)\S){0,199}|\s`,
  "giu",
);
const FENCE = "```";

/** Without `<`, no text can be a mention or a labelled link. */
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const plain = (text: string): string => escaped(text).replace(/@(?=channel|here|everyone)/gi, "@\u200b");

/** A label is shown beside its address, so that it cannot disguise where the link leads. */
function tokensIn(text: string): string[] {
  return [...text.matchAll(TOKEN)].flatMap(([whole, wrapped, label, bare]) => {
    const url = escaped((wrapped ?? bare ?? "").replaceAll("&amp;", "&"));
    if (url === "" || url.length > MAX_LINK_CHARACTERS) return (whole.match(/.{1,200}/gsu) ?? []).map(plain);
    return label ? [plain(label), ` (<${url}>)`] : `<${url}>`;
  });
}

function sectionsOf(text: string): string[] {
  const sections: string[] = [];
  let section = "";
  for (const token of tokensIn(text)) {
    if (section.length + token.length > MAX_SECTION_CHARACTERS) {
      const inCode = section.split(FENCE).length % 2 === 0;
      sections.push(inCode ? section + FENCE : section);
      section = inCode ? FENCE : "";
    }
    section += token;
  }
  return [...sections, section].filter((text) => text.trim() !== "");
}

/** For notifications. It has no `verbatim`, so nothing in it may be a link or look like an address. */
function previewOf(section: string): string {
  const start = [...section.replace(/[<>]/g, "")].slice(0, MAX_PREVIEW_CHARACTERS).join("");
  return start.replace(/&\w*$/, "").replace(/[.:](?=\S)/g, "$& ");
}

/**
 * The arguments for `chat.postMessage`, less the channel: one set, more for a long answer, and none for an empty one.
 * Nothing unfurls and nobody is mentioned. Slack's own linking is off, so only the URLs that passed the check are live.
 *
 * @example
 * const checked = await run.checkPublication(channel, reply);
 * if (checked.allowed) for (const message of slackMessages(checked)) await slack.chat.postMessage({ channel, ...message });
 */
export function slackMessages(checked: Extract<Publication, { allowed: true }>): SlackMessage[] {
  if (checked?.allowed !== true || typeof checked.text !== "string") {
    throw new ReadgateError("invalid_arguments", "slackMessages takes what checkPublication gave, if it was allowed.");
  }
  const sections = sectionsOf(checked.text);
  const messages: SlackMessage[] = [];
  while (sections.length > 0) {
    const texts = sections.splice(0, SECTIONS_PER_MESSAGE);
    messages.push({
      text: previewOf(String(texts[0])),
      blocks: texts.map((text) => ({ type: "section", text: { type: "mrkdwn", text, verbatim: true } })),
      parse: "none",
      link_names: false,
      unfurl_links: false,
      unfurl_media: false,
    });
  }
  return messages;
}
