// A program that uses every released type, field and choice. It is compiled, and never run. Add to it at a release;
// change nothing that is here.
import {
  type AgentTool,
  connectReadgate,
  INSTRUCTIONS,
  openReadgate,
  type Publication,
  type QuotedBlock,
  type Readgate,
  ReadgateError,
  type Resolution,
  type Run,
  type RunOptions,
  type SourcesCheck,
  userTurn,
} from "slack-readgate";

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
