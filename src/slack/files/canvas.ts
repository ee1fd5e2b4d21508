import * as z from "zod";
import { cutText } from "../../extract/cut.js";
import type { Api } from "../api.js";
import { hideChannelLabels } from "../text/channel-labels.js";
import { type Loading, MAX_RENDERED_BYTES, rendered } from "./content.js";
import { needing } from "./info.js";

const CanvasResponse = z.object({ content: z.string() });

export async function loadCanvas(api: Api, id: string): Loading {
  const params = { canvas_id: id, content_type: "markdown" };
  const answer = needing("canvases:read", await api.call("canvases.getContent", params, CanvasResponse));
  if (!answer.ok) return answer;
  // Labels go first: a cut through a mention would leave one that is no longer recognised.
  const whole = hideChannelLabels(answer.value.content);
  const { text, omitted } = cutText({ text: whole, omitted: [] }, MAX_RENDERED_BYTES);
  return rendered({ kind: "text", text, omitted: omitted[0] });
}
