import * as z from "zod";
import { type Conversation, USER_ID } from "../../domain/facts.js";
import { sha256 } from "../../domain/hash.js";
import type { FileInfo } from "../../domain/message.js";
import type { OpenedFile } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import { cutText } from "../../extract/job.js";
import type { Api } from "../api.js";
import type { Site } from "../links.js";
import { hideChannelLabels } from "../text/channel-labels.js";
import { type FileDeps, type Loading, MAX_RENDERED_BYTES, OUTSIDE_SLACK, rendered, unread } from "./content.js";
import { type Format, formatOf } from "./formats.js";
import { loadImage } from "./image.js";
import { fetchSharedFile, needing, type SlackFile } from "./info.js";
import { loadList } from "./list.js";

const OTHER_FORMAT =
  "This kind of file cannot be read. Text, PDF, .docx, .xlsx and .pptx, .zip, .tar and .gz files, clips, canvases and lists can.";

function infoOf(file: SlackFile, format?: Format): FileInfo {
  // The name of a canvas or list is a slug, and its size is not that of its text.
  if (format === "canvas" || format === "list") {
    return { id: file.id, name: file.title || file.name || file.id, type: format };
  }
  // An uploader can choose the filetype, so only a plain word passes.
  const type = /^[a-z0-9]{1,16}$/.exec(file.filetype ?? "")?.[0] ?? format ?? "file";
  const name = file.name || file.title || file.id;
  return { id: file.id, name, type, ...(file.size !== undefined && { sizeBytes: file.size }) };
}

/** Not Slack's own permalink: that ends with the file's name, which must stay inside the fence. */
function permalinkOf({ url, teamId }: Site, file: SlackFile, format?: Format): string {
  const owner = file.user && USER_ID.test(file.user) ? file.user : "USLACKBOT";
  const folder = format === "canvas" ? `docs/${teamId}` : format === "list" ? `lists/${teamId}` : `files/${owner}`;
  return `${url.replace(/\/$/, "")}/${folder}/${file.id}`;
}

const CanvasResponse = z.object({ content: z.string() });

async function loadCanvas(api: Api, id: string): Loading {
  const params = { canvas_id: id, content_type: "markdown" };
  const answer = needing("canvases:read", await api.call("canvases.getContent", params, CanvasResponse));
  if (!answer.ok) return answer;
  // Labels go first: a cut through a mention would leave one that is no longer recognised.
  const whole = hideChannelLabels(answer.value.content);
  const { text, omitted } = cutText({ text: whole, omitted: [] }, MAX_RENDERED_BYTES);
  return rendered({ kind: "text", text, omitted: omitted[0] });
}

async function load(deps: FileDeps, file: SlackFile, format?: Format): Loading {
  if (file.mode === "tombstone") return unread("This file was deleted.");
  if (file.mode === "hidden_by_limit") return unread("The workspace's plan hides this file.");
  if (file.mode === "external" || file.is_external) return unread(OUTSIDE_SLACK);
  switch (format) {
    case undefined:
      return unread(OTHER_FORMAT);
    case "canvas":
      return loadCanvas(deps.api, file.id);
    case "list":
      return loadList(deps.api, file);
    case "image":
      return loadImage(deps, file);
    // These two are loaded on first use, since they bring the decoders and the extractor.
    case "clip":
      return (await import("./clip.js")).loadClip(deps, file);
    default:
      return (await import("./upload.js")).loadUpload(deps, file, format);
  }
}

/** `not_found` unless `files.info` shows the file as shared to `source`. Nothing else is fetched until `load`. */
export async function openFile(
  deps: FileDeps,
  site: Site,
  source: Conversation,
  id: string,
): Promise<Fetched<OpenedFile>> {
  const shared = await fetchSharedFile(deps.api, source.id, id);
  if (!shared.ok) return shared;
  const file = shared.value;
  const format = formatOf(file);
  const info = infoOf(file, format);
  const infoDigest = sha256(JSON.stringify(info));
  return ok({
    info,
    permalink: permalinkOf(site, file, format),
    version: sha256(JSON.stringify([info, file.mode, file.updated, file.edit_timestamp, file.transcription])),
    // Version 0.1 wrote the type "file" for formats that it could not read, and its receipts must still match.
    infoDigests: [infoDigest, sha256(JSON.stringify({ ...info, type: "file" }))],
    async load() {
      const loaded = await load(deps, file, format);
      if (!loaded.ok) return loaded;
      if (!("unread" in loaded.value)) return ok(loaded.value);
      const reason = loaded.value.unread;
      return ok({ digest: infoDigest, content: async () => ok({ kind: "unread", reason }) });
    },
  });
}
