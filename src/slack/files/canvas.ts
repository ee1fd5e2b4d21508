import * as z from "zod";
import type { FileContent } from "../../domain/message.js";
import { type Fetched, ok } from "../../domain/result.js";
import { LIMITS } from "../../extract/extractor.js";
import { cutText } from "../../extract/text.js";
import type { Api } from "../api.js";
import { needing } from "./info.js";
import { hideChannelLabels } from "./mentions.js";

const Answer = z.object({ content: z.string() });

export async function readCanvas(api: Api, id: string): Promise<Fetched<FileContent>> {
  const params = { canvas_id: id, content_type: "markdown" };
  const answer = needing("canvases:read", await api.call("canvases.getContent", params, Answer));
  if (!answer.ok) return answer;
  // Labels go first: a cut through a mention would leave one that is no longer recognised.
  const whole = hideChannelLabels(answer.value.content);
  const text = cutText(whole, LIMITS.maxTextBytes);
  if (text === whole) return ok({ kind: "text", text });
  return ok({ kind: "text", text, omitted: `Text after the first ${LIMITS.maxTextBytes / 1000} KB was left out.` });
}
