import { expect, onTestFinished } from "vitest";
import { type SandboxOptions, startSandbox } from "../../src/sandbox/index.js";
import { connectSlack, type SlackOptions } from "../../src/slack/connect.js";

export async function sandboxForTest(options?: SandboxOptions) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

export async function connectTo(sandbox, options: Partial<SlackOptions> = {}) {
  const slack = await connectSlack({
    botToken: sandbox.botToken,
    apiUrl: sandbox.apiUrl,
    linkHosts: [],
    channelFactsSeconds: 0,
    images: false,
    observer: { slackCall() {}, error() {} },
    now: Date.now,
    ...options,
  });
  onTestFinished(() => slack.close());
  return slack;
}

export const accountOf = (sandbox) => ({ variable: "READER_TOKEN", token: sandbox.accountToken });

/** The sample workspace, connected, with the start-up calls forgotten. */
export async function connected(
  options: SandboxOptions & { withAccount?: boolean; slack?: Partial<SlackOptions> } = {},
) {
  const sandbox = await sandboxForTest(options);
  const account = options.withAccount ? accountOf(sandbox) : undefined;
  const { workspace } = await connectTo(sandbox, { account, ...options.slack });
  sandbox.calls.length = 0;
  return { sandbox, data: sandbox.workspace, slack: workspace };
}

export const source = (id: string, reader: "bot" | "account" = "bot") =>
  ({ id, kind: "channel", private: false, shared: false, reader }) as const;

export function value(answer) {
  if (!answer.ok) throw new Error(`Expected a value, got ${JSON.stringify(answer.error)}`);
  return answer.value;
}

export const fault = (kind: string, rest = {}) => ({ ok: false, error: { kind, ...rest } });
export const unavailable = (cause: string) =>
  fault("unavailable", { cause, ...(cause === "credential" && { advice: expect.any(String) }) });
export const ids = (items) => items.map(({ id }) => id);
