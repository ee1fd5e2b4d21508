import { LogLevel, WebClient } from "@slack/web-api";
import { onTestFinished } from "vitest";
import { startSandbox } from "../../src/sandbox/index.js";

/** A sandbox for one test, with the real Slack client under each token. */
export async function open(options = {}) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  const as = (token, more = {}) =>
    new WebClient(token, {
      slackApiUrl: sandbox.apiUrl,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      logLevel: LogLevel.ERROR,
      ...more,
    });
  return { sandbox, workspace: sandbox.workspace, as, bot: as(sandbox.botToken), account: as(sandbox.accountToken) };
}

/** Slack's error code, or `ok`. */
export const outcome = (call) =>
  call.then(
    () => "ok",
    (error) => error.data?.error ?? error.code,
  );

export async function pages(client, method, params, pick) {
  const all = [];
  for await (const page of client.paginate(method, params)) all.push(pick(page));
  return all;
}

export const texts = (page) => page.messages.map((message) => message.text);
export const ids = (page) => page.channels.map((channel) => channel.id);
