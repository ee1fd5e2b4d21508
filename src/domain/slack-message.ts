// What a host posts. Text travels in Block Kit's rich text, which Slack draws literally: it finds no mention or link there.

export interface TextStyle {
  bold?: true;
  italic?: true;
  strike?: true;
  code?: true;
}

export type RichTextElement =
  | { type: "text"; text: string; style?: TextStyle }
  | { type: "link"; url: string; text: string; style?: TextStyle }
  | { type: "emoji"; name: string };

export interface RichTextSection {
  type: "rich_text_section";
  elements: RichTextElement[];
}

export type RichTextPart =
  | RichTextSection
  | { type: "rich_text_quote"; elements: RichTextElement[] }
  | { type: "rich_text_preformatted"; elements: { type: "text"; text: string }[] }
  | {
      type: "rich_text_list";
      style: "bullet" | "ordered";
      indent: number;
      /** How many numbers an ordered list skips before its first item. */
      offset?: number;
      elements: RichTextSection[];
    };

export interface RichTextBlock {
  type: "rich_text";
  elements: RichTextPart[];
}

export interface TableBlock {
  type: "table";
  rows: RichTextBlock[][];
  column_settings: { align: "left" | "center" | "right"; is_wrapped: true }[];
}

/** The arguments of `chat.postEphemeral`, less `channel`, `user` and `thread_ts`. */
export interface PrivateSlackMessage {
  /** The start of the message, for notifications. */
  text: string;
  blocks: (RichTextBlock | TableBlock)[];
  parse: "none";
  link_names: false;
}

/** The arguments of `chat.postMessage`, less `channel` and `thread_ts`. */
export interface SlackMessage extends PrivateSlackMessage {
  unfurl_links: false;
  unfurl_media: false;
}
