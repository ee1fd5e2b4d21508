// The real service on a sandbox and a mocked clock.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkRules } from "../../../src/admin/rules-file.js";
import { openService } from "../../../src/app/service.js";
import { readSettings } from "../../../src/app/settings.js";
import { GRID, startSandbox } from "../../../src/sandbox/index.js";
import { openStore } from "../../../src/store/index.js";
import { mockClock } from "./clock.js";
import type { Model } from "./workspace.js";

export const THIS_CHECKOUT = { openService, readSettings, openStore, checkRules };

const UNLIMITED = "1000000";
const PAST_ANY_PAUSE_MS = 61_000;
const AUTHOR = { by: "model", atMs: 0 };
const SCARCE = ["users.info", "users.conversations", "conversations.info", "conversations.members"].concat([
  "conversations.history",
  "conversations.replies",
]);

/** The pause between two calls, and Slack's limits. Under `busy` Slack allows more than its tiers, which are floors. */
const ALLOWANCES = {
  ample: { gapMs: 8000 },
  busy: { gapMs: 200 },
  sliding: { gapMs: 500, limits: "sliding" },
  bucket: { gapMs: 500, limits: "bucket" },
  scarce: { gapMs: 1500, limits: "sliding", perMinute: Object.fromEntries(SCARCE.map((method) => [method, 12])) },
};

/** What came between the service and Slack during one call. */
const undisturbed = () => ({ rules: [], errors: [], slackCalls: 0, faulted: false, limited: false, shed: false });

/** `models` are the server's one or two workspaces. */
export async function openRig(models: Model[], seed, product = THIS_CHECKOUT) {
  const [model, second] = models;
  const clock = mockClock();
  const { replyOrder, maxPageSize, unjoinedChannels } = seed;
  const { gapMs, ...limits } = ALLOWANCES[seed.allowance];
  const options = { workspace: model.slack, replyOrder, maxPageSize, unjoinedChannels, maxCalls: 0, ...limits };
  const sandbox = await startSandbox(options);
  const folder = await mkdtemp(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "readgate-"));
  const [live, backup] = [join(folder, "live"), join(folder, "backup")];
  await mkdir(live);
  const settings = product.readSettings({
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: join(live, "store.db"),
    READGATE_READS_PER_MINUTE: UNLIMITED,
    READGATE_REFERENCES_PER_MINUTE: UNLIMITED,
    READGATE_NAME_LOOKUPS_PER_MINUTE: UNLIMITED,
    ...(model.grid && { READGATE_LINK_HOSTS: new URL(GRID.url).host }),
    ...(second && {
      READGATE_MORE_WORKSPACES: "BETA",
      BETA_SLACK_BOT_TOKEN: sandbox.addWorkspace(second.slack).botToken,
    }),
    ...(model.withAccount && { READGATE_READ_ACCOUNT: "READ_TOKEN", READ_TOKEN: sandbox.accountToken }),
  });

  let during = undisturbed();
  const start = () =>
    product.openService(settings, {
      decision: ({ rule }) => during.rules.push(rule),
      error: (_during, cause) => during.errors.push(cause),
      slackCall(_method, outcome) {
        during.slackCalls++;
        during.limited ||= outcome === "rate_limited";
      },
      slackWait({ outcome }) {
        during[outcome === "dropped" ? "shed" : "limited"] = true;
      },
      toolCall() {},
      warn() {},
    });
  let service = await start();
  let controls = await product.openStore(settings.store);
  let rulesVersions: Record<string, number> = {};
  let backedUpVersions: typeof rulesVersions | undefined;

  async function restart(whileStopped = async () => {}) {
    await clock.finish(service.close());
    await controls.close();
    await whileStopped();
    // The tokens are checked at start-up, which does not wait out a pause.
    clock.skip(PAST_ANY_PAUSE_MS);
    service = await start();
    controls = await product.openStore(settings.store);
  }

  return {
    clock,
    models,
    /** `faulted` is true only when the fault met a Slack call. */
    async call(caller, tool: string, args: object, fault?) {
      clock.skip(gapMs);
      await clock.runIntervals();
      during = undisturbed();
      const startedAtMs = Date.now();
      const before = () => {
        during.faulted = true;
      };
      const after = () => clock.advance(fault.effect.slowMs);
      // A page without a cursor is Slack's word that a list has ended. Where more follows, that is a lie and no fault.
      const isLie =
        maxPageSize && fault?.method === "conversations.members" && fault.effect?.drop === "response_metadata";
      if (fault && !isLie)
        sandbox.inject({ ...fault, ...fault.effect, before, ...(fault.effect?.slowMs && { after }) });
      const outcome = await clock.finish(service.callTool(caller, tool, args));
      sandbox.clearFaults();
      if (during.errors.length > 0) throw during.errors[0];
      const text = outcome.ok ? outcome.value.parts.join("\n") : outcome.error.message;
      const [data, error] = outcome.ok ? [outcome.value.data] : [undefined, outcome.error.code];
      const retryAfter = outcome.ok ? data?.retry_after : outcome.error.retryAfterSeconds;
      const garbled = during.faulted && fault.effect?.drop !== undefined;
      return { ...during, garbled, text, data, error, retryAfter, startedAtMs };
    },
    setSwitch: (which, isSet: boolean) => controls[isSet ? "setSwitch" : "clearSwitch"](which, AUTHOR),
    async applyRules({ slack: { team } }: Model, document: object) {
      const checked = product.checkRules(document);
      assert(checked.ok, JSON.stringify(checked));
      const basedOn = rulesVersions[team.id] ?? 0;
      assert(await controls.applyRules(team.id, checked.value, basedOn, AUTHOR));
      rulesVersions = { ...rulesVersions, [team.id]: basedOn + 1 };
    },
    /** Each restart also takes a backup of the store. */
    restart: () =>
      restart(async () => {
        await rm(backup, { recursive: true, force: true });
        await cp(live, backup, { recursive: true });
        backedUpVersions = rulesVersions;
      }),
    hasBackup: () => backedUpVersions !== undefined,
    replaceStore: (by: "nothing" | "backup") =>
      restart(async () => {
        await rm(live, { recursive: true });
        await (by === "backup" ? cp(backup, live, { recursive: true }) : mkdir(live));
        rulesVersions = by === "backup" ? backedUpVersions : {};
      }),
    async close() {
      await clock.finish(service.close()).finally(clock.restore);
      await Promise.all([controls.close(), sandbox.close()]);
      await rm(folder, { recursive: true });
    },
  };
}

export type Rig = Awaited<ReturnType<typeof openRig>>;
export type CallResult = Awaited<ReturnType<Rig["call"]>>;
