import { agentTool } from "../../api.js";
import { extend, MESSAGE_SCOPES } from "../../scopes.js";
import { fileAnswer } from "./answer.js";

export const slackFile = agentTool({
  name: "slack_file",
  description:
    "Read a file, canvas or list: by its link, or file (id) with its message or channel. find: text, a|b. tail: last lines. path: in an archive.",
  scopes: extend(MESSAGE_SCOPES, { required: ["files:read"], optional: ["canvases:read", "lists:read"] }),
  takes: {
    link: "optional",
    channel: "optional",
    ts: "optional",
    thread_ts: "optional",
    file: "optional",
    find: "optional",
    tail: "optional",
    path: "optional",
    cursor: "optional",
  },
  async run(args, slack) {
    const authorized = await slack.authorizeFile();
    if (!authorized.ok) return authorized;
    const file = await authorized.value.read();
    return file.ok ? fileAnswer(slack, file.value, args) : file;
  },
});
