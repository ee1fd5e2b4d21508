import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** A file's content with its text as a string, which is how tests compare it. */
export const decoded = (content) =>
  content.kind === "text" && typeof content.text !== "string"
    ? { ...content, text: legacyHookDecode(content.text) }
    : content;
