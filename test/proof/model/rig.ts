// The real service on a sandbox, with a clock that can jump ahead so that no step has to wait.
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openService } from "../../../src/app/service.js";
import { readSettings } from "../../../src/app/settings.js";
import { startSandbox } from "../../../src/sandbox/index.js";
import { openStore } from "../../../src/store/index.js";
import type { Model } from "./workspace.js";

const UNLIMITED = "1000000";
const PAST_ANY_PAUSE_MS = 61_000;

export async function openRig(model: Model, { replyOrder, maxPageSize }) {
  const sandbox = await startSandbox({ workspace: model.slack, replyOrder, maxPageSize, maxCalls: 0 });
  const folder = await mkdtemp(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "readgate-"));
  const settings = readSettings({
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: join(folder, "store.db"),
    READGATE_READS_PER_MINUTE: UNLIMITED,
    READGATE_REFERENCES_PER_MINUTE: UNLIMITED,
    READGATE_NAME_LOOKUPS_PER_MINUTE: UNLIMITED,
    ...(model.withAccount && { READGATE_READ_ACCOUNT: "READ_TOKEN", READ_TOKEN: sandbox.accountToken }),
  });

  let during = { rules: [], errors: [], slackCalls: 0, timedOut: false };
  const start = () =>
    openService(settings, {
      decision: ({ rule }) => during.rules.push(rule),
      error: (_during, cause) => during.errors.push(cause),
      slackCall(_method, outcome) {
        during.slackCalls++;
        during.timedOut ||= outcome === "timeout";
      },
      toolCall() {},
      warn() {},
    });
  let service = await start();
  const controls = await openStore(settings.store);

  const realNow = Date.now;
  let aheadMs = 0;
  Date.now = () => realNow() + aheadMs;
  const skip = (ms: number) => {
    aheadMs += ms;
  };

  return {
    sandbox,
    controls,
    skip,
    /** `faulted` is true only when the fault met a Slack call. */
    async call(caller, tool: string, args: object, fault?) {
      during = { rules: [], errors: [], slackCalls: 0, timedOut: false };
      let faulted = false;
      const before = () => {
        faulted = true;
      };
      if (fault) sandbox.inject({ ...fault, ...fault.effect, before });
      const outcome = await service.callTool(caller, tool, args);
      sandbox.clearFaults();
      if (during.errors.length > 0) throw during.errors[0];
      const endedAtMs = Date.now();
      if (faulted) skip(PAST_ANY_PAUSE_MS);
      const text = outcome.ok ? outcome.value.parts.join("\n") : outcome.error.message;
      const [data, error] = outcome.ok ? [outcome.value.data] : [undefined, outcome.error.code];
      return { ...during, text, data, error, faulted, endedAtMs };
    },
    async restart() {
      await service.close();
      service = await start();
    },
    async close() {
      Date.now = realNow;
      await Promise.all([service.close(), controls.close(), sandbox.close()]);
      await rm(folder, { recursive: true });
    },
  };
}
