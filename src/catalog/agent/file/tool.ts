import * as z from "zod";
import { FILE_ID } from "../../../domain/facts.js";
import { agentTool } from "../../api.js";
import { Cursor, MESSAGE, matching, Ts } from "../../fields.js";
import { extend, MESSAGE_SCOPES } from "../../scopes.js";
import { fileAnswer } from "./answer.js";
import { MAX_PHRASES, phrasesOf } from "./find.js";

const MAX_FIND = 200;
const USUAL_TAIL = 100;

const Find = z.string().refine((find) => {
  const phrases = phrasesOf(find).length;
  return find.length <= MAX_FIND && phrases > 0 && phrases <= MAX_PHRASES;
}, `expected up to ${MAX_FIND} characters of text, with up to ${MAX_PHRASES} alternatives.`);

/** Models also send it as a flag, and send 0 for unset. `z.int()` would list a maximum, at a cost in tokens. */
const Tail = z.preprocess(
  (lines) => (String(lines) === "true" ? USUAL_TAIL : lines === "false" ? undefined : lines || undefined),
  z
    .number()
    .refine((lines) => Number.isInteger(lines) && lines > 0, "expected a number of lines.")
    .meta({ type: "integer" })
    .optional(),
);

export const slackFile = agentTool({
  name: "slack_file",
  description:
    "Read a file, canvas or list: by its link, or file (id) with its message or channel. find: text, a|b. tail: last lines. path: in an archive.",
  scopes: extend(MESSAGE_SCOPES, { required: ["files:read"], optional: ["canvases:read", "lists:read"] }),
  input: z.strictObject({
    ...MESSAGE,
    thread_ts: Ts.optional(),
    file: matching(FILE_ID, "a file id such as F0123ABCD").optional(),
    find: Find.optional(),
    tail: Tail.optional(),
    path: z.string().optional(),
    cursor: Cursor,
  }),
  async run(args, slack) {
    const authorized = await slack.authorizeFile(args);
    if (!authorized.ok) return authorized;
    const file = await authorized.value.read();
    return file.ok ? fileAnswer(slack, file.value, args) : file;
  },
});
