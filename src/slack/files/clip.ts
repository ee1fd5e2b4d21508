import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { captionLines } from "../../extract/captions.js";
import { type FileDeps, type Loading, rendered, unread } from "./content.js";
import { download } from "./download.js";
import type { SlackFile } from "./info.js";

/** An hour of talk is about 100 KB. */
const MAX_CAPTION_BYTES = 2_000_000;
const AUTOMATIC = "This is Slack's automatic transcript.";

/** The captions that Slack made of a recording, or else their start. The recording itself is never downloaded. */
export async function loadClip(deps: FileDeps, { vtt, transcription }: SlackFile): Loading {
  if (vtt) {
    const downloaded = await download(deps, { url: vtt, maxBytes: MAX_CAPTION_BYTES, expected: { html: false } });
    if (!downloaded.ok && downloaded.error.kind !== "not_found") return downloaded;
    const bytes = downloaded.ok && typeof downloaded.value !== "string" ? downloaded.value : undefined;
    const text = bytes ? captionLines(legacyHookDecode(bytes)) : "";
    if (text) return rendered({ kind: "text", text, omitted: AUTOMATIC });
  }
  const { content, has_more } = transcription?.preview ?? {};
  if (!content) return unread("Slack has no transcript of this recording, and sound cannot be read.");
  const omitted = has_more === false ? AUTOMATIC : `${AUTOMATIC} Only its start could be fetched.`;
  return rendered({ kind: "text", text: content, omitted });
}
