// Compiled by types.test.ts, and never run. Each marked line must fail to compile, and no other.
import * as z from "zod";
import { NO_SCOPES } from "../../src/catalog/scopes.js";
import { agentTool } from "../../src/catalog/tool.js";
import { ok } from "../../src/domain/result.js";
import type { ReadRequest } from "../../src/gate/access/request.js";
import type { AuthorizedSource } from "../../src/gate/access/source.js";
import { fence, QuotedText } from "../../src/quote/fence.js";
import { cleanText, line } from "../../src/quote/text.js";

const tool = { name: "slack_probe", description: "", scopes: NO_SCOPES, input: z.strictObject({}) };

export async function fetching(request: ReadRequest, real: AuthorizedSource) {
  // @ts-expect-error a request cannot fetch
  await request.history({}, 1);
  // @ts-expect-error nor does it hold the workspace or the store
  await request.context.workspace.fetchHistory({}, {}, 1);
  const source = await request.authorize("C0123ABCD");
  // @ts-expect-error a refusal must be ruled out first
  await source.value.history({}, 1);
  if (source.ok) await source.value.history({}, 1);

  const copy: Pick<AuthorizedSource, keyof AuthorizedSource> = real;
  // @ts-expect-error an object with the same fields is no authorised source
  const forged: AuthorizedSource = copy;

  const message = await request.authorizeMessage({ link: "" });
  // @ts-expect-error one message does not open its channel
  if (message.ok) await message.value.history({}, 1);
  return forged;
}

export function returning(raw: string) {
  // @ts-expect-error a raw string cannot be returned
  agentTool({ ...tool, run: async () => ok(raw) });
  // @ts-expect-error nor can a look-alike of quoted text
  agentTool({ ...tool, run: async () => ok({ text: raw, messages: new Map() }) });
  // @ts-expect-error only `fence` makes quoted text
  new QuotedText({ header: [], body: [], notes: [] });
  // @ts-expect-error a body takes no text that has not been cleaned
  fence({ header: [], body: [raw], notes: [] });
  // @ts-expect-error nor does a line
  line`- ${raw}`;
  agentTool({
    ...tool,
    run: async () => ok(fence({ header: [], body: [line`- ${cleanText(raw, { maskSecrets: true })}`], notes: [] })),
  });
}
