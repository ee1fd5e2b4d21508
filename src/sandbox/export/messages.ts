import { parentOf } from "../workspace/conversation.js";
import type { Raw } from "../workspace/seeds.js";
import { tombstone, type Workspace } from "../workspace/workspace.js";
import { type File, type Loading, Message, readRecords } from "./records.js";

/** Fuller exports log edits and deletions beside the messages. The Web API shows only the result. */
const LOG_SUBTYPES = new Set(["message_changed", "message_deleted"]);
/** Addresses on the real Slack, some with a token in them, and shares, which the sandbox works out for each caller. */
const NOT_CARRIED =
  /^(url|thumb_|deanimate|(permalink_public|vtt|mp4|mp4_low|aac|hls|hls_embed|converted_pdf|shares|channels|groups|ims)$)/;

function addFile(workspace: Workspace, loading: Loading, file: File): string | Raw {
  const { id, mode, mimetype, filetype, user } = file;
  if (!id || !/^F[A-Z0-9]+$/.test(id) || mode === "tombstone" || mode === "hidden_by_limit") return file;
  if (workspace.files.has(id)) return id;
  const raw = Object.fromEntries(
    Object.entries(file).filter(([field, value]) => value !== undefined && !NOT_CARRIED.test(field)),
  );
  const attachment = loading.attachments.get(id);
  if (attachment) raw.size = attachment.sizeBytes;
  return workspace.addFile({ id, name: file.name ?? id, mimetype, filetype, user, raw, readContent: attachment?.read });
}

/** Apps, and people of other organisations, appear only on their messages. */
function addAuthor(workspace: Workspace, message: Message): void {
  const { bot_id, user, user_team, user_profile } = message;
  const appName = message.bot_profile?.name ?? message.username;
  if (bot_id && appName && !workspace.apps.has(bot_id)) workspace.addApp({ id: bot_id, name: appName });
  if (!user || workspace.users.has(user) || !user_team || user_team === workspace.team.id) return;
  const realName = user_profile?.real_name;
  const name = user_profile?.display_name || realName;
  workspace.addUser({ id: user, kind: "external", name, realName, raw: { team_id: user_team } });
}

/** Loads one conversation's day files, which come oldest first. */
export function addMessages(workspace: Workspace, loading: Loading, channel: string, days: string[]): void {
  const { messages, threads } = workspace.conversation(channel);
  const listedUnder = new Map<string | undefined, string>();
  for (const day of days) {
    const records = readRecords(loading, day, Message);
    if (!records.ok) loading.warn(day, `the file was skipped: ${records.error}`);
    for (const message of records.ok ? records.value : []) {
      const { ts, subtype, file, files } = message;
      // An old comment on a file names its author only inside the comment.
      const user = message.user ?? message.comment?.user;
      if (LOG_SUBTYPES.has(subtype ?? "")) continue;
      const earlier = messages.get(ts);
      if (earlier && (earlier.text !== message.text || earlier.user !== user)) {
        loading.warn(day, `a second message with the ts ${ts} was skipped`);
      }
      if (earlier) continue;
      for (const reply of message.replies ?? []) listedUnder.set(reply.ts, ts);
      const thread_ts = message.thread_ts ?? listedUnder.get(ts);
      addAuthor(workspace, message);
      workspace.addMessage(channel, {
        ...message,
        ...(thread_ts && { thread_ts }),
        user,
        // An old export has one `file` where Slack now sends `files`.
        file: undefined,
        files: (files ?? (file && [file]))?.map((each) => addFile(workspace, loading, each)),
      });
    }
  }
  for (const ts of threads.keys()) {
    const parent = messages.get(ts);
    // A date range can cut a thread's parent off, and its replies would be out of reach without one.
    if (!parent) workspace.addMessage(channel, tombstone(ts, "This message is not in the export."));
    else if (parentOf(parent) === undefined) parent.thread_ts = ts;
  }
}
