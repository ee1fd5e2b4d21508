import type { Connection, Installation, OpenedStore } from "../admin/installation.js";
import { NoStoreError, UsageError } from "../domain/result.js";
import { permalink } from "../slack/links.js";
import { openExistingStore, openStore } from "../store/index.js";
import { openLog } from "./log.js";
import { type Env, readSettings, storeSetting } from "./settings.js";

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

  const connectFirst = kept(async (): Promise<Connection> => {
    const settings = readSettings(env);
    const { connectGate } = await import("./service.js");
    const { gate, slack } = await connectGate(settings, (await store()).store, openLog(settings.logLevel));
    closers.push(slack.close);
    const scopes = { bot: slack.bot.scopes, account: slack.account?.scopes };
    const users = { bot: slack.bot.userId, account: slack.account?.userId };
    return { gate, workspace: slack.workspace, team: slack.team, scopes, users };
  });

  return {
    store,
    workspaces: async () => [(await connectFirst()).team],
    async connect(workspace) {
      const connection = await connectFirst();
      if ((workspace ?? connection.team.id) === connection.team.id) return connection;
      throw new UsageError(`No token is set for ${workspace}, only for ${connection.team.id}.`);
    },
    permalink,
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
    probe: async (channel) => (await import("./probe.js")).probe(env, channel),
    scopeNeeds: async () => (await import("./scope-needs.js")).SCOPE_NEEDS,
    async close() {
      for (const close of closers.splice(0).reverse()) await close();
    },
  };
}
