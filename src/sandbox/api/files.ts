import { extname } from "node:path";
import type { Conversation } from "../workspace/conversation.js";
import type { ListSeed, Raw, StoredFile } from "../workspace/seeds.js";
import { pageOf } from "./paging.js";
import { type ApiRequest, canRead, type Methods, requireScope, SlackError } from "./request.js";

const KINDS = new Map([
  ["txt", { filetype: "text", mimetype: "text/plain" }],
  ["log", { filetype: "text", mimetype: "text/plain" }],
  ["md", { filetype: "markdown", mimetype: "text/plain" }],
  ["json", { filetype: "json", mimetype: "text/plain" }],
  ["csv", { filetype: "csv", mimetype: "text/csv" }],
  ["html", { filetype: "html", mimetype: "text/html" }],
  ["pdf", { filetype: "pdf", mimetype: "application/pdf" }],
  ["docx", { filetype: "docx", mimetype: "application/vnd.openxmlformats-officedocument.wordprocessingml.document" }],
  ["xlsx", { filetype: "xlsx", mimetype: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" }],
  ["pptx", { filetype: "pptx", mimetype: "application/vnd.openxmlformats-officedocument.presentationml.presentation" }],
  ["heic", { filetype: "heic", mimetype: "image/heic" }],
  ["m4a", { filetype: "m4a", mimetype: "audio/mp4" }],
  ["mp4", { filetype: "mp4", mimetype: "video/mp4" }],
  ["png", { filetype: "png", mimetype: "image/png" }],
  ["jpg", { filetype: "jpg", mimetype: "image/jpeg" }],
  ["gif", { filetype: "gif", mimetype: "image/gif" }],
  ["zip", { filetype: "zip", mimetype: "application/zip" }],
  ["7z", { filetype: "7z", mimetype: "application/x-7z-compressed" }],
]);
const BINARY = { filetype: "binary", mimetype: "application/octet-stream" };

export function kindOf(file: StoredFile): { filetype: string; mimetype: string } {
  const usual = KINDS.get(extname(file.name).slice(1).toLowerCase()) ?? BINARY;
  return { filetype: file.filetype ?? usual.filetype, mimetype: file.mimetype ?? usual.mimetype };
}

const columnId = (index: number): string => `Col${index + 1}`;

function listSchema({ columns, rows }: Pick<ListSeed, "columns" | "rows">): Raw[] {
  return columns.map((name, index) => ({
    id: columnId(index),
    key: columnId(index),
    name,
    type: typeof rows[0]?.[index] === "boolean" ? "checkbox" : "text",
    is_primary_column: index === 0,
  }));
}

export function fileJson({ workspace, origin }: ApiRequest, file: StoredFile): Raw {
  const { id, name, user, list } = file;
  if (file.deleted) return { id, mode: "tombstone" };
  const { url, id: team } = workspace.team;
  const kind = kindOf(file);
  const slug = encodeURIComponent(name.toWellFormed().replace(/^\.*$/, "file"));
  const own = new Map([
    ["quip", { mode: "quip", pretty_type: "Canvas", permalink: `${url}docs/${team}/${id}` }],
    ["list", { mode: "list", pretty_type: "List", permalink: `${url}lists/${team}/${id}` }],
  ]);
  return {
    id,
    name,
    title: name,
    ...kind,
    user,
    user_team: team,
    size: file.bytes?.length ?? 0,
    mode: "hosted",
    is_external: false,
    file_access: "visible",
    url_private: `${origin}/files-pri/${team}-${id}/${slug}`,
    url_private_download: `${origin}/files-pri/${team}-${id}/download/${slug}`,
    thumb_1024: file.thumbnail && `${origin}/files-tmb/${team}-${id}/thumbnail`,
    vtt: file.captions && `${origin}/files-tmb/${team}-${id}/captions`,
    updated: file.updated,
    permalink: `${url}files/${user ?? "USLACKBOT"}/${id}/${slug}`,
    ...own.get(kind.filetype),
    list_metadata: list && { schema: listSchema(list) },
    ...file.raw,
  };
}

/** The conversations that hold the file and that the caller can read. The rest of its audience stays unknown. */
function holdersOf(request: ApiRequest, file: StoredFile): Conversation[] {
  return [...file.shares.keys()].flatMap((id) => {
    const conversation = request.workspace.conversations.get(id);
    return conversation && canRead(request, conversation) ? [conversation] : [];
  });
}

export function seenFile(request: ApiRequest, id: string | undefined): StoredFile | undefined {
  const file = request.workspace.files.get(id ?? "");
  if (!file || file.deleted) return undefined;
  const isForAll = ["read", "write"].includes(String(file.raw?.org_or_workspace_access));
  return isForAll || file.user === request.caller.user || holdersOf(request, file).length > 0 ? file : undefined;
}

function cellFields(cell: string | boolean | Raw): Raw {
  if (typeof cell === "object") return cell;
  if (typeof cell === "boolean") return { value: cell, checkbox: cell };
  const section = { type: "rich_text_section", elements: [{ type: "text", text: cell }] };
  const rich_text = [{ type: "rich_text", elements: [section] }];
  return { value: JSON.stringify(rich_text), text: cell, rich_text };
}

export const FILE_METHODS: Methods = {
  "files.info"(request) {
    requireScope(request, "files:read");
    const file = seenFile(request, request.params.file);
    const deleted = request.workspace.files.get(request.params.file ?? "")?.deleted;
    if (!file) throw new SlackError(deleted ? "file_deleted" : "file_not_found");
    const holders = holdersOf(request, file);
    const idsOf = (...types: string[]) => holders.filter(({ type }) => types.includes(type)).map(({ id }) => id);
    const sharesIn = (ids: string[]) => {
      const entries = ids.map((id) => [
        id,
        [...(file.shares.get(id)?.values() ?? [])].map(({ ts, thread_ts, user }) => ({
          ts,
          thread_ts,
          share_user_id: user,
          team_id: request.workspace.team.id,
        })),
      ]);
      return entries.length > 0 ? Object.fromEntries(entries) : undefined;
    };
    const channels = idsOf("public_channel");
    const groups = idsOf("private_channel", "mpim");
    const ims = idsOf("im");
    const shares = { public: sharesIn(channels), private: sharesIn([...groups, ...ims]) };
    return { file: { shares, channels, groups, ims, ...fileJson(request, file) }, comments: [] };
  },

  "canvases.getContent"(request) {
    requireScope(request, "canvases:read");
    const file = seenFile(request, request.params.canvas_id);
    if (file?.markdown === undefined) throw new SlackError("canvas_not_found");
    return { content: request.params.content_type === "html" ? new TextDecoder().decode(file.bytes) : file.markdown };
  },

  "slackLists.items.list"(request) {
    requireScope(request, "lists:read");
    const file = seenFile(request, request.params.list_id);
    if (!file?.list) throw new SlackError("list_not_found");
    const { items, ...rest } = pageOf(request, { usual: 100, most: 1000 }, file.list.rows.entries());
    return {
      items: items.map(([row, cells]) => ({
        id: `Rec${row + 1}`,
        list_id: file.id,
        fields: cells.flatMap((cell, index) =>
          cell === undefined ? [] : [{ key: columnId(index), column_id: columnId(index), ...cellFields(cell) }],
        ),
      })),
      ...rest,
    };
  },
};
