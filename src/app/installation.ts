import type { Installation, ManagerStore, SlackAccess } from "../admin/installation.js";
import { attempt, NoStoreError, type SetupError, UsageError } from "../domain/result.js";
import { METHODS } from "../slack/api.js";
import { permalink } from "../slack/links.js";
import { openExistingStore, openStore } from "../store/index.js";
import { openLog } from "./log.js";
import { type Env, morePrefixes, readSettings, slackSettings, storeSetting } from "./settings.js";

/**
 * Wires the manager's operations. Unlike `openService`, it neither creates a store nor prunes one by this shell's
 * retention setting. Slack's client and the catalog are loaded on first use, since most operations need neither.
 */
export function openInstallation(env: Env): Installation {
  const closers: (() => unknown)[] = [];
  const opened = new Map<string, Promise<unknown>>();
  const prefixes = (): string[] => ["", ...morePrefixes(env)];

  /** Opens each part once. A failure is not kept, so that a long-lived caller recovers when its cause has gone. */
  function kept<T>(part: string, open: () => Promise<T>): Promise<T> {
    const forget = (error: unknown): never => {
      opened.delete(part);
      throw error;
    };
    if (!opened.has(part)) opened.set(part, open().catch(forget));
    return opened.get(part) as Promise<T>;
  }

  const store = (): Promise<ManagerStore> =>
    kept("store", async () => {
      const existing = await openExistingStore(storeSetting(env));
      closers.push(() => existing.close());
      return { ...existing, location: await existing.locate() };
    });

  const connectTo = (prefix: string): Promise<SlackAccess> =>
    kept(`workspace ${prefix}`, async () => {
      // The other further workspaces are left out, so that a bad setting of one does not keep the manager from the rest.
      const settings = readSettings({ ...env, READGATE_MORE_WORKSPACES: undefined });
      const own = slackSettings(env, {}, prefix);
      const { connectGate } = await import("./workspaces.js");
      const { gate, slack } = await connectGate(settings, await store(), openLog(settings.logLevel), own);
      closers.push(slack.close);
      const scopes = { bot: slack.bot.scopes, account: slack.account?.scopes };
      const users = { bot: slack.bot.userId, account: slack.account?.userId };
      return { gate, workspace: slack.workspace, team: slack.team, scopes, users };
    });

  async function connectWithoutStore(prefix: string) {
    const { connectSlack } = await import("../slack/connect.js");
    const slack = await connectSlack({ ...slackSettings(env, {}, prefix), observer: openLog("silent"), now: Date.now });
    closers.push(slack.close);
    return slack;
  }

  /** Only Slack knows a token's workspace, so the tokens are tried in turn. Without an `id`, it is the first token. */
  async function find<T extends Pick<SlackAccess, "team">>(connect: (prefix: string) => Promise<T>, id?: string) {
    if (id === undefined) return connect("");
    let failure: SetupError | undefined;
    for (const prefix of prefixes()) {
      const tried = await attempt(() => connect(prefix));
      if (!tried.ok) failure ??= tried.error;
      else if (tried.value.team.id === id) return tried.value;
    }
    // A token that does not work may be the one for this workspace.
    throw failure ?? new UsageError(`No token is set for ${id}. \`readgate doctor\` lists the workspaces.`);
  }

  return {
    store,
    countWorkspaces: () => prefixes().length,
    async connectedWorkspaces() {
      const tried = await Promise.all(prefixes().map((prefix) => attempt(() => connectTo(prefix))));
      const teams = tried.flatMap((one) => (one.ok ? one.value.team : []));
      if (teams.length === 0 && tried[0]?.ok === false) throw tried[0].error;
      return teams;
    },
    connect: (workspace) => find(connectTo, workspace),
    probe: async (channel, workspace) => (await find(connectWithoutStore, workspace)).probe(channel),
    permalink,
    tiers: METHODS,
    async createStore() {
      try {
        await store();
        return false;
      } catch (error) {
        if (!(error instanceof NoStoreError)) throw error;
        await (await openStore(storeSetting(env))).close();
        return true;
      }
    },
    checkSlack: async (workspace) => (await import("./doctor.js")).checkSlack(env, workspace),
    checkSignIn: async () => (await import("./doctor-sign-in.js")).checkSignIn(env, store),
    slackScopeNeeds: async () => (await import("./slack-scope-needs.js")).SLACK_SCOPE_NEEDS,
    async close() {
      for (const close of closers.splice(0).reverse()) await close();
    },
  };
}
