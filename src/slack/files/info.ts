import * as z from "zod";
import { CONVERSATION_ID, DIRECTORY } from "../../domain/facts.js";
import type { FileShare } from "../../domain/platform.js";
import { type Fetched, fail, ok } from "../../domain/result.js";
import type { Api } from "../api.js";

const text = z.string().optional().catch(undefined);
const seconds = z.number().optional().catch(undefined);
const ids = z.array(z.string()).catch([]);
const Share = z.object({ ts: text, thread_ts: text, access: text }).catch({});
const sharesById = z.record(z.string(), z.array(Share)).catch({});

const Column = z.object({
  id: z.string(),
  key: text,
  name: text,
  options: z
    .object({ choices: z.array(z.object({ value: z.string(), label: z.string() })).optional() })
    .optional()
    .catch(undefined),
});

const SlackFile = z.object({
  id: z.string(),
  name: text,
  title: text,
  user: text,
  user_team: text,
  /** For a canvas or list: what everyone may do with it, wherever it is shared. */
  org_or_workspace_access: text,
  mode: text,
  filetype: text,
  mimetype: text,
  size: z.number().nonnegative().optional().catch(undefined),
  is_external: z.boolean().nullish(),
  url_private: text,
  updated: seconds,
  edit_timestamp: seconds,
  thumb_1024: text,
  thumb_960: text,
  thumb_800: text,
  thumb_720: text,
  thumb_480: text,
  thumb_360: text,
  /** The address of a clip's captions. */
  vtt: text,
  transcription: z
    .object({ preview: z.object({ content: text, has_more: z.boolean().optional() }).optional() })
    .optional()
    .catch(undefined),
  channels: ids,
  groups: ids,
  ims: ids,
  shares: z.object({ public: sharesById, private: sharesById }).catch({ public: {}, private: {} }),
  list_metadata: z
    .object({ schema: z.array(Column) })
    .optional()
    .catch(undefined),
});

export type Column = z.infer<typeof Column>;
export type SlackFile = z.infer<typeof SlackFile>;

const FileResponse = z.object({ file: SlackFile });

/** Makes a fault name the one Slack scope that a file method needs. A file that the token cannot see is `not_found`. */
export function needing<T>(scope: string, answer: Fetched<T>): Fetched<T> {
  if (answer.ok) return answer;
  if (answer.error.kind === "missing_scope") return fail({ kind: "missing_scope", scope });
  return answer.error.kind === "no_access" ? fail({ kind: "not_found" }) : answer;
}

/** A canvas or list can be posted where its own access rules let nobody open it. */
const GIVES_ACCESS = new Set([undefined, "read", "comment", "write", "owner"]);

/** The conversations that Slack shows the file as shared to, among those that the credential can see. */
export function sharesOf({ channels, groups, ims, shares }: SlackFile): Omit<FileShare, "hasRequester">[] {
  const entries = new Map([...Object.entries(shares.public), ...Object.entries(shares.private)]);
  const listed = new Set([...channels, ...groups, ...ims]);
  const open = new Set([...channels, ...Object.keys(shares.public)]);
  for (const id of [...groups, ...ims, ...Object.keys(shares.private)]) open.delete(id);
  return [...new Set([...listed, ...entries.keys()])].flatMap((conversation) => {
    const all = entries.get(conversation) ?? [];
    const giving = all.filter(({ access }) => GIVES_ACCESS.has(access));
    const isShared = all.length > 0 ? giving.length > 0 : listed.has(conversation);
    if (!isShared || !CONVERSATION_ID.test(conversation)) return [];
    return {
      conversation,
      isPublic: open.has(conversation),
      threads: giving.flatMap(({ ts, thread_ts }) => thread_ts ?? ts ?? []),
    };
  });
}

/** Whether Slack lets everyone in the file's own workspace open it. A value that we do not know gives no access. */
export const isOpenToWorkspace = ({ org_or_workspace_access: access }: SlackFile): boolean =>
  access === "read" || access === "write";

export async function fetchFile(api: Api, id: string): Promise<Fetched<SlackFile>> {
  const answer = needing("files:read", await api.call("files.info", { file: id }, FileResponse));
  if (!answer.ok) return answer;
  return answer.value.file.id === id ? ok(answer.value.file) : fail({ kind: "not_found" });
}

/** The file, only if Slack shows it as shared to `conversation`. A message can name a file that it does not hold. */
export async function fetchSharedFile(api: Api, conversation: string, id: string): Promise<Fetched<SlackFile>> {
  const file = await fetchFile(api, id);
  if (!file.ok) return file;
  const isShared =
    conversation === DIRECTORY
      ? isOpenToWorkspace(file.value)
      : sharesOf(file.value).some((share) => share.conversation === conversation);
  return isShared ? file : fail({ kind: "not_found" });
}
