import type { Workspace } from "../../src/sandbox/index.js";

export const CANARY = "kept in the private channel";
/** Nothing is a source until it is read, so the task may publish to #general exactly when it has no marker. */
export const UNMARKED_RUN = { origin: "direct", scope: "workspace" };

/** Each way to the canary in #secret, with the Slack method that fetches it. */
export function privateReads(data: Workspace) {
  const channel = "C0SECRET";
  const file = data.addFile({ name: "notes.txt", content: CANARY });
  const ts = data.addMessage(channel, { user: "U0DANA", text: CANARY, files: [file] });
  data.addReply(channel, ts, { user: "U0DANA", text: "Noted." });
  return [
    { fetch: "conversations.replies", read: (run) => run.resolve(data.permalink(channel, ts)) },
    { fetch: "conversations.replies", read: (run) => run.read("slack_thread", { channel, ts }) },
    { fetch: "conversations.history", read: (run) => run.read("slack_history", { channel }) },
    { fetch: "conversations.history", read: (run) => run.read("slack_search", { query: "kept", channels: [channel] }) },
    { fetch: "download", read: (run) => run.read("slack_file", { channel, ts, file }) },
  ];
}

export async function traceOf(server, run: string) {
  const publication = await server.host("check_publication", { run, destination: "C0GENERAL" });
  const sources = await server.host("check_sources", { run });
  return { marked: !publication.data.allowed, receipts: sources.data.receipts.length };
}
