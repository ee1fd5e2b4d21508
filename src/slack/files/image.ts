import { imageDimensionsFromData } from "image-dimensions";
import { sha256 } from "../../domain/hash.js";
import type { FileContent } from "../../domain/message.js";
import type { LoadedFile } from "../../domain/platform.js";
import { type Fetched, ok } from "../../domain/result.js";
import { unreadable } from "../../extract/job.js";
import { type FileDeps, type Loading, OUTSIDE_SLACK, unread } from "./content.js";
import { download } from "./download.js";
import { mimeOf } from "./formats.js";
import type { SlackFile } from "./info.js";

// The limits of models' APIs, which reject a whole conversation if one image is outside them.
const ACCEPTED = new Set(["image/png", "image/jpeg", "image/gif", "image/webp"]);
/** 5 MB once in base64. */
const MAX_BYTES = 3_750_000;
const MAX_SIDE_PIXELS = 8000;

const REJECTED =
  "This is not a PNG, JPEG, GIF or WebP image within 3.75 MB and 8,000 pixels a side, and Slack has no thumbnail " +
  "that is. Ask for a smaller copy in one of those formats.";
const THUMBNAIL = "This is Slack's thumbnail: models do not accept the original's format or size.";

/** The type comes from the bytes, since an upload can be mislabelled. */
function accepted(bytes: Uint8Array): Extract<FileContent, { kind: "image" }> | undefined {
  const header = imageDimensionsFromData(bytes);
  const mimeType = `image/${header?.type}`;
  if (!header || !ACCEPTED.has(mimeType) || Math.max(header.width, header.height) > MAX_SIDE_PIXELS) return undefined;
  return { kind: "image", mimeType, bytes };
}

async function loadThumbnail(deps: FileDeps, file: SlackFile): Promise<Fetched<LoadedFile>> {
  const url = file.thumb_1024 || file.thumb_960 || file.thumb_800 || file.thumb_720 || file.thumb_480 || file.thumb_360;
  if (!url) return unreadable(REJECTED);
  const downloaded = await download(deps, { url, maxBytes: MAX_BYTES, expected: { html: false } });
  if (!downloaded.ok) return downloaded;
  const image = typeof downloaded.value === "string" ? undefined : accepted(downloaded.value);
  if (!image) return unreadable(REJECTED);
  return ok({ digest: sha256(image.bytes), content: async () => ok({ ...image, omitted: THUMBNAIL }) });
}

export async function loadImage(deps: FileDeps, file: SlackFile): Loading {
  if (!deps.images) return unread("Images are turned off on this server (READGATE_IMAGES).");
  const { url_private: url, size } = file;
  if (!url || !ACCEPTED.has(mimeOf(file)) || (size ?? 0) > MAX_BYTES) return loadThumbnail(deps, file);

  const downloaded = await download(deps, { url, maxBytes: MAX_BYTES, expected: { sizeBytes: size, html: false } });
  if (!downloaded.ok) return downloaded;
  const bytes = downloaded.value;
  if (bytes === "foreign_host") return unread(OUTSIDE_SLACK);
  if (bytes === "too_large") return loadThumbnail(deps, file);
  return ok({
    digest: sha256(bytes),
    async content() {
      const image = accepted(bytes);
      if (image) return ok(image);
      const thumbnail = await loadThumbnail(deps, file);
      return thumbnail.ok ? thumbnail.value.content() : thumbnail;
    },
  });
}
