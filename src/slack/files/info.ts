import * as z from "zod";
import { type Fetched, fail, ok } from "../../domain/result.js";
import type { Api } from "../api.js";

const text = z.string().optional().catch(undefined);
const seconds = z.number().optional().catch(undefined);
const ids = z.array(z.string()).catch([]);
const sharesById = z.record(z.string(), z.array(z.unknown())).catch({});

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

/** Names the one scope that a file method needs. What the credential cannot see is a missing file, not a refusal. */
export function needing<T>(scope: string, answer: Fetched<T>): Fetched<T> {
  if (answer.ok) return answer;
  if (answer.error.kind === "missing_scope") return fail({ kind: "missing_scope", scope });
  return answer.error.kind === "no_access" ? fail({ kind: "not_found" }) : answer;
}

function isSharedTo({ channels, groups, ims, shares }: SlackFile, conversation: string): boolean {
  return (
    [channels, groups, ims].some((list) => list.includes(conversation)) ||
    [shares.public, shares.private].some((byId) => (byId[conversation]?.length ?? 0) > 0)
  );
}

/** The file, only if Slack shows it as shared to `conversation`. A message can name a file that it does not hold. */
export async function fetchSharedFile(api: Api, conversation: string, id: string): Promise<Fetched<SlackFile>> {
  const answer = needing("files:read", await api.call("files.info", { file: id }, FileResponse));
  if (!answer.ok) return answer;
  const { file } = answer.value;
  return file.id === id && isSharedTo(file, conversation) ? ok(file) : fail({ kind: "not_found" });
}
