import { captionLines } from "../../extract/captions.js";
import { readText } from "../../extract/text.js";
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
    const decoded = downloaded.ok && typeof downloaded.value !== "string" ? readText(downloaded.value) : undefined;
    const text = decoded?.ok && decoded.value.kind === "text" ? captionLines(decoded.value.text) : "";
    if (text) return rendered({ kind: "text", text, omitted: AUTOMATIC });
  }
  const { content, has_more } = transcription?.preview ?? {};
  if (!content) return unread("Slack has no transcript of this recording, and sound cannot be read.");
  const omitted = has_more === false ? AUTOMATIC : `${AUTOMATIC} Only its start could be fetched.`;
  return rendered({ kind: "text", text: content, omitted });
}
