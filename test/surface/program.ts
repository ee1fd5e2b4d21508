// A program that uses every released type, field and choice. It is compiled, and never run. Add to it at a release;
// change nothing that is here.
import {
  type AgentTool,
  connectReadgate,
  INSTRUCTIONS,
  type Memory,
  type ModelTurn,
  type Outcome,
  openReadgate,
  type Publication,
  type QuotedBlock,
  type Readgate,
  ReadgateError,
  type Resolution,
  type Run,
  type RunOptions,
  type SourcesCheck,
  slackMessages,
  userTurn,
} from "slack-readgate";
import {
  type ChannelSettings,
  type Message,
  type MessageEvent,
  type Post,
  type Sandbox,
  type SandboxOptions,
  startSandbox,
} from "slack-readgate/sandbox";

declare function is<Expected>(value: Expected): void;
declare const text: string;
declare const number: number;
declare const yesOrNo: boolean;
declare const scope: "linked" | "workspace" | undefined;
declare const destinations: readonly string[];
declare const env: Record<string, string | undefined>;
declare const code: Code | "setup";

type Code =
  | "refused"
  | "out_of_scope"
  | "invalid_arguments"
  | "not_found"
  | "missing_scope"
  | "unreadable"
  | "retry_later"
  | "run_ended";

is<string>(INSTRUCTIONS);
is<Promise<Readgate>>(openReadgate());
is<Promise<Readgate>>(openReadgate(env));
const gate: Readgate = connectReadgate({ url: text, hostKey: text });
is<Promise<void>>(gate.close());

const least: RunOptions = { requester: text, origin: text, task: text };
is<Promise<Run>>(gate.openRun(least));
const run = await gate.openRun({ ...least, scope, destinations, originIsSource: yesOrNo, ttlSeconds: number });
is<string[]>([run.id, run.key, least.requester, least.origin, least.task]);
is<readonly AgentTool[]>(run.tools);
is<Promise<void>>(run.close());

for (const tool of run.tools) {
  is<string[]>([tool.name, tool.description]);
  is<{ type: "object"; properties: Record<string, object> }>(tool.inputSchema);
  is<string[] | undefined>(tool.inputSchema.required);
  const result = await tool.call(env as unknown);
  is<string>(result.text);
  is<Code | undefined>(result.error);
  is<number | undefined>(result.retryAfterSeconds);
  is<{ mimeType: string; bytes: Uint8Array }[] | undefined>(result.images);
}

const resolution: Resolution = await run.resolveReferences(text);
is<QuotedBlock[]>(resolution.blocks);
is<number | undefined>(resolution.retryAfterSeconds);
for (const { url, status, channel, messages, receipt } of resolution.references) {
  is<[string, string?, number?, string?]>([url, channel, messages, receipt]);
  is<"quoted" | "refused" | "linked">(status);
  is<(typeof status)[]>(["quoted", "refused", "linked"]);
}
is<{ role: "user"; content: { type: "text"; text: string }[] }>(
  userTurn(text, resolution.blocks as readonly QuotedBlock[]),
);

const sources: SourcesCheck = await run.checkSources();
is<[boolean, boolean, number?]>([sources.allowed, sources.unchanged, sources.retryAfterSeconds]);
is<{ id: string; status: "valid" | "changed" | "revoked" }[]>(sources.receipts);
is<SourcesCheck["receipts"][number]["status"][]>(["valid", "changed", "revoked"]);

const publication: Publication = await run.checkPublication(text, text);
if (publication.allowed) is<[string, string[]]>([publication.text, publication.unknownLinks]);
else is<number | undefined>(publication.retryAfterSeconds);

for (const error of [new ReadgateError(code, text), new ReadgateError(code, text, number)]) {
  is<Error>(error);
  is<["ReadgateError", Code | "setup", number?]>([error.name, error.code, error.retryAfterSeconds]);
}

// Since 0.2.0.

declare const priority: "interactive" | "background";
declare const chunks: AsyncIterable<string> | Iterable<string>;
declare const token: () => string | Promise<string>;
type Advice = "retry" | "answer_privately" | "new_task";

is<Promise<Readgate>>(openReadgate(env, { tokens: { [text]: token } }));
await gate.openRun({
  ...least,
  priority,
  waitSeconds: number,
  channels: destinations,
  ids: yesOrNo,
  actionToken: text,
  workspace: text,
});
is<number | undefined>(resolution.references[0].retryAfterSeconds);
is<{ role: "user"; content: { type: "input_text"; text: string }[] }>(userTurn(text, resolution.blocks, "input_text"));
is<Advice | undefined>((await run.checkSources({ content: yesOrNo })).advice);
is<SourcesCheck["advice"][]>(["retry", "answer_privately", "new_task"]);
is<AsyncIterable<Publication>>(run.checkStream(text, chunks));
if (publication.allowed) {
  is<{ text: string; blocks: object[]; parse: "none"; link_names: false; unfurl_links: false; unfurl_media: false }[]>(
    slackMessages(publication),
  );
} else is<Advice | undefined>(publication.advice);

await run.tools[0].call(env, { signal: undefined });
const aiSdkTool = run.aiSdkTools[text];
is<[string, 1]>([aiSdkTool.description, aiSdkTool.inputSchema["~standard"].version]);
aiSdkTool.toModelOutput({ output: await aiSdkTool.execute(env as unknown, { abortSignal: undefined }) });
for (const tool of run.openAiAgentsTools) {
  is<["function", string, string, object, false]>([
    tool.type,
    tool.name,
    tool.description,
    tool.parameters,
    tool.strict,
  ]);
  is<Promise<boolean>[]>([tool.needsApproval(), tool.isEnabled()]);
  is<string | object[]>(await tool.invoke(env as unknown, text, { signal: undefined }));
}

declare const limits: "sliding" | "bucket";
declare const kind: "member" | "guest" | "external";
declare const shared: "external" | false;

function onPost({ channel, text, threadTs, params }: Post): void {
  is<[string, string, string | undefined, Record<string, string | undefined>]>([channel, text, threadTs, params]);
}

const sandboxOptions: SandboxOptions = { limits, latencyTail: yesOrNo, grid: yesOrNo, onPost };
is<Promise<Sandbox>[]>([startSandbox(), startSandbox({})]);
const sandbox = await startSandbox(sandboxOptions);
is<Record<"SLACK_BOT_TOKEN" | "READGATE_SLACK_API_URL" | "READGATE_STORE", string>>(sandbox.env);
is<Record<"public" | "private" | "planted", string>>(sandbox.links);
is<readonly Post[]>(sandbox.posts);
const message: Message = { user: text, channel: text, text };
const event: MessageEvent = sandbox.say({ ...message, threadTs: text });
is<string[]>([event.user, event.channel, event.text, event.ts, event.action_token]);
is<["app_mention" | "message", string?, "im"?]>([event.type, event.thread_ts, event.channel_type]);
is<{ ts: string; link: string }>(sandbox.addMessage(message));
const settings: ChannelSettings = { name: text, private: yesOrNo, shared };
sandbox.deleteMessage(text, text);
sandbox.addUser({ id: text });
sandbox.addUser({ id: text, name: text, kind });
sandbox.addChannel({ id: text, members: [text], ...settings });
sandbox.updateChannel(text, {});
sandbox.join(text, text);
sandbox.leave(text, text);
is<Promise<void>>(sandbox.close());

// Since 0.3.0.

declare const memory: Memory | string | null | undefined;
const asking = { requester: text, origin: text, text };

is<string>((await gate.openRun({ requester: text, origin: text })).task);
const outcome: Outcome = await gate.answer(asking, () => text);
await gate.answer(
  { ...asking, memory, destinations, maxHistoryCharacters: number, patienceSeconds: number },
  async (turn: ModelTurn<{ role: "tool" }>) => {
    is<[string, { role: string }[], boolean, readonly AgentTool[]]>([
      turn.system,
      turn.messages,
      turn.private,
      turn.tools,
    ]);
    is<object[]>([turn.aiSdkTools, turn.openAiAgentsTools]);
    return { text, messages: [{ role: "tool" as const }] };
  },
);
is<["origin" | "requester" | "later" | "nowhere", "keep" | "drop", Memory]>([
  outcome.deliver,
  outcome.history,
  outcome.memory,
]);
is<{ text: string; blocks: object[] }[][]>([outcome.messages, outcome.privateMessages]);
is<(string | undefined)[]>([outcome.text, outcome.privateText, outcome.share, outcome.audience]);
const sharing = await gate.share({ ...asking, share: text, patienceSeconds: number });
is<["origin" | "later" | "nowhere", object[], object[]]>([sharing.deliver, sharing.messages, sharing.privateMessages]);
is<(number | undefined)[]>([outcome.retryAfterSeconds, sharing.retryAfterSeconds]);
is<object>(sandbox.click(sandbox.privatePosts[0], text));
