import { type CallTool, openCatalog } from "../catalog/catalog.js";
import { SetupError } from "../domain/result.js";
import type { Controls, Store } from "../domain/store.js";
import { createGate, type Gate } from "../gate/gate.js";
import { connectSlack, type SlackConnection } from "../slack/connect.js";
import { BOT_REQUIRED_SCOPES } from "../slack/scopes.js";
import { openStore } from "../store/index.js";
import { type Log, openLog } from "./log.js";
import type { Settings } from "./settings.js";

const DAY_MS = 86_400_000;
const PRUNE_EVERY_MS = 3_600_000;

const now = (): number => Date.now();

/** The store, Slack, the gate and the catalog, wired together. */
export interface Service {
  gate: Gate;
  callTool: CallTool;
  close(): Promise<void>;
}

function requireScopes({ bot, close }: SlackConnection): void {
  const missing = BOT_REQUIRED_SCOPES.filter((scope) => !bot.scopes.includes(scope));
  // With no scopes at all Slack did not report them, and each call finds out for itself.
  if (missing.length === 0 || bot.scopes.length === 0) return;
  void close();
  throw new SetupError(
    `SLACK_BOT_TOKEN lacks ${missing.join(", ")}. Add that under Bot Token Scopes on your app's OAuth & Permissions page, and reinstall the app.`,
  );
}

/** Connects to Slack and puts the gate in front of it. Servers and the manager's operations share this wiring. */
export async function connectGate(
  settings: Settings,
  store: Store & Controls,
  log: Log,
): Promise<{ gate: Gate; slack: SlackConnection }> {
  const slack = await connectSlack({ ...settings.slack, pauses: store, observer: log, now });
  return {
    slack,
    gate: createGate({ workspace: slack.workspace, store, observer: log, quotas: settings.quotas, now }),
  };
}

/** Throws a `SetupError` when a credential or the store is unfit. */
export async function openService(settings: Settings, log: Log = openLog(settings.logLevel)): Promise<Service> {
  const store = await openStore(settings.store, log);
  let gate: Gate;
  let slack: SlackConnection;
  try {
    ({ gate, slack } = await connectGate(settings, store, log));
    requireScopes(slack);
  } catch (error) {
    await store.close();
    throw error;
  }
  for (const warning of slack.warnings) log.warn(warning);

  const prune = (): Promise<void> =>
    store
      .prune({ nowMs: now(), beforeMs: now() - settings.retentionDays * DAY_MS })
      .catch((cause: unknown) => log.error("pruning", cause));
  let pruning = prune();
  const timer = setInterval(() => {
    pruning = pruning.then(prune);
  }, PRUNE_EVERY_MS).unref();

  return {
    gate,
    callTool: openCatalog(gate, log),
    async close() {
      clearInterval(timer);
      await slack.close();
      await pruning;
      await store.close();
    },
  };
}
