import type { Span } from "../../domain/message.js";
import { unescaped } from "./mrkdwn.js";
import { count, isRaw, list, type Raw, record, string } from "./raw.js";
import { bracketed, join, notShown, person, withUrl } from "./spans.js";

function lengthOf({ date_start, date_end, has_ended }: Raw): string {
  const [start, end] = [count(date_start), count(date_end)];
  if (start > 0 && end >= start) return `${Math.max(1, Math.round((end - start) / 60))} min`;
  if (has_ended === true) return "ended";
  return start > 0 ? "going on" : "";
}

/** A huddle lists ids. A call lists objects, with a name for whoever is not in Slack. */
function participant(value: unknown): Span[] {
  const id = string(value) || string(record(value).slack_id);
  return [id ? person(id) : unescaped(string(record(value).display_name))];
}

function meeting(kind: string, details: Raw, people: unknown, url = ""): Span[] {
  const topic = withUrl([unescaped(string(details.name))], url);
  return bracketed(kind, join([topic, [lengthOf(details)], join(list(people).map(participant), ", ")], "; "));
}

/** `[huddle: topic; 23 min; @Dana, @Lee]` */
export const showHuddle = (room: unknown): Span[] =>
  isRaw(room) ? meeting("huddle", room, room.participant_history ?? room.participants) : [];

/** The block that another product's call is posted as. */
export function showCall(block: Raw): Span[] {
  const call = record(block.call).v1;
  if (!isRaw(call)) return [notShown("call")];
  return meeting("call", call, call.all_participants ?? call.active_participants, string(call.join_url));
}
