import type { Connection, Installation, OpenedStore } from "../admin/installation.js";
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

  /** Keeps what `open` gives. A failure is not kept, so that a long-lived caller recovers when its cause has gone. */
  function kept<T>(open: () => Promise<T>): () => Promise<T> {
    let opening: Promise<T> | undefined;
    return () => {
      opening ??= open().catch((error: unknown) => {
        opening = undefined;
        throw error;
      });
      return opening;
    };
  }

  const store = kept(async (): Promise<OpenedStore> => {
    const opened = await openExistingStore(storeSetting(env));
    closers.push(() => opened.close());
    return { store: opened, location: await opened.locate() };
  });

  async function open(prefix: string): Promise<Connection> {
    // The other further workspaces are left out, so that a bad setting of one does not keep the manager from the rest.
    const alone = { ...env, READGATE_MORE_WORKSPACES: undefined };
    const settings = { ...readSettings(alone), slack: slackSettings(alone, {}, prefix) };
    const { connectGate } = await import("./workspaces.js");
    const { gate, slack } = await connectGate(settings, (await store()).store, openLog(settings.logLevel));
    closers.push(slack.close);
    const scopes = { bot: slack.bot.scopes, account: slack.account?.scopes };
    const users = { bot: slack.bot.userId, account: slack.account?.userId };
    return { gate, workspace: slack.workspace, team: slack.team, scopes, users };
  }

  const connections = new Map<string, () => Promise<Connection>>();
  const prefixes = (): string[] => ["", ...morePrefixes(env)];

  function connectTo(prefix: string): Promise<Connection> {
    const connect = connections.get(prefix) ?? kept(() => open(prefix));
    connections.set(prefix, connect);
    return connect();
  }

  return {
    store,
    countWorkspaces: () => prefixes().length,
    async workspaces() {
      const tried = await Promise.all(prefixes().map((prefix) => attempt(() => connectTo(prefix))));
      const teams = tried.flatMap((one) => (one.ok ? one.value.team : []));
      if (teams.length === 0 && tried[0]?.ok === false) throw tried[0].error;
      return teams;
    },
    async connect(workspace) {
      if (workspace === undefined) return connectTo("");
      let failure: SetupError | undefined;
      for (const prefix of prefixes()) {
        const tried = await attempt(() => connectTo(prefix));
        if (tried.ok && tried.value.team.id === workspace) return tried.value;
        if (!tried.ok) failure ??= tried.error;
      }
      // A token that does not work cannot say which workspace it is for.
      throw failure ?? new UsageError(`No token is set for ${workspace}. \`readgate doctor\` lists the workspaces.`);
    },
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
    inspect: async () => (await import("./inspect.js")).inspect(env),
    inspectSignIn: async () => (await import("./inspect-sign-in.js")).inspectSignIn(env),
    probe: async (channel, workspace) => (await import("./probe.js")).probe(env, channel, workspace),
    scopeNeeds: async () => (await import("./scope-needs.js")).SCOPE_NEEDS,
    async close() {
      for (const close of closers.splice(0).reverse()) await close();
    },
  };
}
