// Slack embeds other conversations' messages, and files and list rows that have audiences of their own, in previews
// that the poster did not write. Only the policy may open those, so at most their link is shown.
import { CONVERSATION_ID } from "../../domain/facts.js";
import { MAX_URL_CHARACTERS, SLACK_HOSTNAME, slackAddressIn } from "../../domain/slack-address.js";
import { type Raw, string } from "./raw.js";

const EMBEDDING_FIELDS = [
  ...["is_msg_unfurl", "is_reply_unfurl", "is_thread_root_unfurl", "is_file_attachment", "message_blocks"],
  ...["channel_id", "channel_name", "files", "file", "file_id", "list", "list_record", "list_records"],
];

/** Fields that only a message, a file, a list's row or a conversation has. */
const IDENTIFYING_FIELDS = [
  ...["ts", "message_ts", "thread_ts", "client_msg_id", "channel_id", "channel_name", "is_private", "is_channel"],
  ...["file_id", "filetype", "mimetype", "url_private", "list_id", "record_id", "column_id"],
];

const EMBEDDED_NAME = /message|record|file|channel|conversation|canvas|thread|unfurl|preview|^(?:list|root)s?(?:_|$)/i;

const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

/** Any address of Slack's counts, since it has more kinds of page than we know: a huddle's names its channel. */
const isInSlack = (url: string): boolean =>
  slackAddressIn(url) !== undefined ||
  url.startsWith("slack:") ||
  SLACK_HOSTNAME.test(URL.parse(url.slice(0, MAX_URL_CHARACTERS))?.hostname ?? "");

/** An attachment that previews something in Slack. `urls` are the addresses that it was made from. */
export const previewsSlack = (attachment: Raw, urls: string[]): boolean =>
  EMBEDDING_FIELDS.some((field) => isSet(attachment[field])) || urls.some(isInSlack);

/** A field or a type of an unknown shape, by its name. */
export const namesEmbedded = (name: string): boolean => EMBEDDED_NAME.test(name);

/** An object of an unknown shape, by what it holds. */
export function isEmbedded(element: Raw): boolean {
  const id = string(element.id);
  return (
    namesEmbedded(string(element.type)) ||
    IDENTIFYING_FIELDS.some((field) => element[field] !== undefined) ||
    (CONVERSATION_ID.test(id) && element.name !== undefined)
  );
}
