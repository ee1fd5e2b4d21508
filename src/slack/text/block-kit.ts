import type { Span } from "../../domain/message.js";
import { showCall } from "./calls.js";
import { parseMrkdwn, unescaped } from "./mrkdwn.js";
import { isRaw, list, type Raw, record, string } from "./raw.js";
import type { Renderer, Show } from "./rich-text.js";
import { bracketed, channel, concat, date, join, lines, mapText, person, withUrl } from "./spans.js";

const textObject =
  (parse: (text: string) => Span[]): Renderer =>
  ({ text }, show) =>
    typeof text === "string" ? parse(text) : show(text);

function table(block: Raw, show: Show): Span[] {
  const cell = (value: unknown): Span[] =>
    mapText(show(value), (text) => text.replaceAll("|", "\\|").replaceAll("\n", "<br>"));
  const row = (cells: unknown): Span[] => concat([["|"], ...list(cells).flatMap((value) => [cell(value), ["|"]])]);
  return lines([show(block.caption), ...list(block.rows).map(row)]);
}

const rawCell: Renderer = ({ text, value }, show) => (string(text) ? [string(text)] : show(value ?? text));

function chart(block: Raw, show: Show): Span[] {
  const { segments, series, axis_config: axes } = record(block.chart);
  const point = (value: unknown): Span[] => join([show(record(value).label), show(record(value).value)], " ");
  const points = (values: unknown): Span[] => join(list(values).map(point), ", ");
  return lines([
    bracketed("chart", join([block.title, record(axes).x_label, record(axes).y_label].map(show), ", ")),
    points(segments),
    ...list(series).map((one) => join([show(record(one).name), points(record(one).data)], ": ")),
  ]);
}

/** A button's `value` is for the app, and one that is shown to a few people is not the conversation's to read. */
const button: Renderer = (element, show) =>
  list(element.visible_to_user_ids).length > 0
    ? []
    : bracketed("button", withUrl(show(element.text), string(element.url)));

function choices(element: Raw, show: Show): Span[] {
  const chosen = new Set(list(element.initial_options ?? element.initial_option).map((one) => record(one).value));
  const option = ({ value, text, description }: Raw): Span[] =>
    join([[chosen.has(value) ? "[x]" : "[ ]"], show(text), show(description)], " ");
  return lines(list(element.options).map(record).map(option));
}

/** A closed menu or a field shows what is chosen, or else its placeholder. */
function field(element: Raw, show: Show): Span[] {
  const ids = (value: unknown): string[] => list(value).map(string);
  const conversations = ["channel", "channels", "conversation", "conversations"].flatMap((key) =>
    ids(element[`initial_${key}`]),
  );
  const chosen = join(
    [
      ...list(element.initial_options ?? element.initial_option ?? element.selected_options).map((option) =>
        show(record(option).text),
      ),
      ...ids(element.initial_users ?? element.initial_user).map((id) => [person(id)]),
      ...conversations.map((id) => [channel(id)]),
      show(element.initial_value ?? element.initial_date ?? element.initial_time),
      typeof element.initial_date_time === "number" ? date(`${element.initial_date_time}`, "", "", "") : [],
    ],
    ", ",
  );
  return bracketed("input", chosen.length > 0 ? chosen : show(element.placeholder ?? element.text));
}

const FIELDS = [
  ...["static", "external", "users", "channels", "conversations"].flatMap((of) => [
    `${of}_select`,
    `multi_${of}_select`,
  ]),
  ...["plain_text", "rich_text", "email_text", "url_text", "number", "file"].map((of) => `${of}_input`),
  ...["select", "datepicker", "timepicker", "datetimepicker"],
];

const inRow: Renderer = (block, show) => join(list(block.elements).map(show), " ");

function captioned(kind: string, block: Raw, show: Show, url: unknown): Span[] {
  const title = show(block.title);
  const isRepeat = (isRaw(block.title) ? block.title.text : block.title) === block.alt_text;
  return bracketed(kind, withUrl(join([title, isRepeat ? [] : show(block.alt_text)], ", "), string(url)));
}

/** They hold nothing to read. */
export const DECORATION: ReadonlySet<string> = new Set(["divider", "overflow", "feedback_buttons", "icon_button"]);

/** Cards, containers, plans, alerts and inputs need no entry: they are their text fields, in reading order. */
export const BLOCK_KIT: Readonly<Record<string, Renderer>> = {
  mrkdwn: textObject(parseMrkdwn),
  markdown: textObject(parseMrkdwn),
  plain_text: textObject((text) => [unescaped(text)]),
  raw_text: rawCell,
  raw_number: rawCell,
  section: (block, show) => lines([block.text, ...list(block.fields), block.accessory].map(show)),
  context: inRow,
  actions: inRow,
  table,
  data_table: table,
  data_visualization: chart,
  image: (block, show) => captioned("image", block, show, undefined),
  video: (block, show) =>
    lines([captioned("video", block, show, block.title_url ?? block.video_url), show(block.description)]),
  call: showCall,
  button,
  workflow_button: button,
  checkboxes: choices,
  radio_buttons: choices,
  ...Object.fromEntries(FIELDS.map((type) => [type, field])),
};
