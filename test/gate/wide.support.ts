import { onTestFinished } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { openStore } from "../../src/store/index.js";
import { reading } from "./reads.support.js";

/** 2026-09-20 00:00 in Berlin, days after the sample's own messages. */
const START = Date.parse("2026-09-20T00:00+02:00") / 1000;
export const DAY = 1440;
export const at = (minutes: number) => `${START + minutes * 60}.000000`;
export const hitsIn = (...pages: string[]) => pages.flatMap((text) => text.match(/(?<=: hit )\w+/g) ?? []);

/** The sample with Dana's run, and ways to add channels, posts and rules, and to open a run that has the index. */
export async function office(options = {}) {
  const server = await reading({}, options);
  const { data } = server;
  return {
    ...server,
    channel: (id, more = {}) =>
      data.addChannel({ id, name: id.slice(2).toLowerCase(), members: ["U0DANA", "U0BOT"], ...more }),
    post: (channel, minutes, text, more = {}) =>
      data.addMessage(channel, { user: "U0DANA", ts: at(minutes), text, ...more }),
    indexed: (run = {}) =>
      server.open({
        scope: "workspace",
        origin_is_source: false,
        action_token: data.index.mintActionToken(run.requester ?? "U0DANA"),
        ...run,
      }),
    async rule(rules) {
      const store = await openStore(server.env.READGATE_STORE);
      onTestFinished(() => store.close());
      await store.applyRules("T0ACME", { ...DEFAULT_RULES, ...rules }, 0, { by: "test", atMs: 0 });
    },
  };
}
