import type { Credential } from "../domain/facts.js";
import { attempt, SetupError } from "../domain/result.js";
import type { Store } from "../domain/store.js";
import { createGate, type Gate } from "../gate/gate.js";
import { connectSlack, type SlackConnection } from "../slack/connect.js";
import { BOT_REQUIRED_SCOPES } from "../slack/scopes.js";
import type { Log } from "./log.js";
import { searchTokenOf } from "./search-grants.js";
import type { Settings, SlackSettings } from "./settings.js";

const RECONNECT_EVERY_MS = 60_000;

/** Only the demo runs on another clock. */
export const systemClock = (): number => Date.now();

export interface ConnectedWorkspace {
  id: string;
  gate: Gate;
  slack: SlackConnection;
  /** Records the channels that the manager's rules cover by name. */
  sweep(): Promise<void>;
}

export interface Workspaces {
  /** In the settings' order. One whose credentials are unfit is absent, and is tried again every minute. */
  connected: (ConnectedWorkspace | undefined)[];
  health(): { id: string; deadCredentials: Credential[] }[];
  close(): Promise<void>;
}

const tokenVariable = ({ prefix = "" }: SlackSettings): string => `${prefix}SLACK_BOT_TOKEN`;

/** Connects to one workspace and puts a gate in front of it. Servers and the manager's operations share this wiring. */
export async function connectGate(
  settings: Settings,
  store: Store,
  log: Log,
  workspace: SlackSettings = settings.slack,
  now = systemClock,
): Promise<ConnectedWorkspace> {
  const slack = await connectSlack({ ...workspace, pauses: store, accounts: store, observer: log, now });
  const { quotas, maxWaitSeconds, secret } = settings;
  const personalToken = async (person: string) =>
    secret ? searchTokenOf(store.signIns, secret, { workspace: slack.team.id, person }) : undefined;
  const gate = createGate({
    workspace: slack.workspace,
    store,
    observer: log,
    quotas,
    maxWaitSeconds,
    now,
    personalToken,
  });
  const users = [slack.bot, slack.account].flatMap((identity) => identity?.userId ?? []);
  return { id: slack.team.id, gate, slack, sweep: () => gate.context.seenChannels.sweep(users) };
}

function unfitness({ id, slack }: ConnectedWorkspace, others: Workspaces["connected"]): string | undefined {
  if (others.some((other) => other?.id === id))
    return `belongs to ${id}, which another token serves. Remove one of the two.`;
  const missing = BOT_REQUIRED_SCOPES.filter((scope) => !slack.bot.scopes.includes(scope));
  // With no scopes at all Slack did not report them, and each call finds out for itself.
  if (missing.length === 0 || slack.bot.scopes.length === 0) return undefined;
  return `lacks ${missing.join(", ")}. Add that under Bot Token Scopes on your app's OAuth & Permissions page, and reinstall the app.`;
}

/** Throws the first workspace's `SetupError` when none can be served. */
export async function serveWorkspaces(
  settings: Settings,
  store: Store,
  log: Log,
  now: () => number,
): Promise<Workspaces> {
  const all = [settings.slack, ...settings.moreWorkspaces];
  const connected: Workspaces["connected"] = all.map(() => undefined);

  async function connectMissing(): Promise<SetupError[]> {
    const tries = await Promise.all(
      all.map((workspace, index) =>
        connected[index] ? undefined : attempt(() => connectGate(settings, store, log, workspace, now)),
      ),
    );
    const errors: SetupError[] = [];
    for (const [index, workspace] of all.entries()) {
      const tried = tries[index];
      if (tried && !tried.ok) errors.push(tried.error);
      if (!tried?.ok) continue;
      const problem = unfitness(tried.value, connected);
      if (problem) {
        await tried.value.slack.close();
        errors.push(new SetupError(`${tokenVariable(workspace)} ${problem}`));
      } else {
        connected[index] = tried.value;
        for (const warning of tried.value.slack.warnings) log.warn(warning);
      }
    }
    return errors;
  }

  const errors = await connectMissing();
  if (errors.length === all.length) throw errors[0];
  for (const { message } of errors) log.warn(`One workspace is not being served. ${message}`);
  const sweep = (): Promise<unknown> =>
    Promise.all(connected.map((each) => each?.sweep())).catch((cause: unknown) => log.error("listing channels", cause));
  let reconnecting: Promise<unknown> = sweep();
  const timer = setInterval(() => {
    reconnecting = reconnecting
      .then(connectMissing)
      .catch((cause: unknown) => log.error("reconnecting", cause))
      .then(sweep);
  }, RECONNECT_EVERY_MS).unref();

  return {
    connected,
    health() {
      // A replica that reports a dead token gets no more traffic, so nothing else would show that the token works again.
      for (const each of connected) each?.slack.retryDeadTokens().catch((cause) => log.error("trying a token", cause));
      return all.map((workspace, index) => ({
        id: connected[index]?.id ?? tokenVariable(workspace),
        deadCredentials: connected[index]?.slack.deadCredentials() ?? ["bot"],
      }));
    },
    async close() {
      clearInterval(timer);
      await reconnecting;
      await Promise.all(connected.map((each) => each?.slack.close()));
    },
  };
}
