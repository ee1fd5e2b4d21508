import { WEEK_MS } from "../domain/dates.js";
import type { Conversation, Credential } from "../domain/facts.js";
import { ok } from "../domain/result.js";
import { type Browsing, connection, joinedChannels } from "./browsing.js";
import type { Asked } from "./memo.js";

const MAX_WANTED = 10;

export interface Reach {
  /** By name. */
  channels: (Conversation & { joinedBy: Credential[] })[];
  /** A read account also reads the public channels that it has not joined. */
  hasAccount: boolean;
}

/** The channels that the bot and the read account are in. */
export async function reach(browsing: Browsing): Promise<Asked<Reach>> {
  const connected = await connection(browsing);
  if (!connected.ok) return connected;
  const byId = new Map<string, Reach["channels"][number]>();
  for (const credential of ["bot", "account"] as const) {
    const list = await joinedChannels(browsing, credential);
    if (!list.ok) return list;
    for (const channel of list.value) {
      byId.set(channel.id, { ...channel, joinedBy: [...(byId.get(channel.id)?.joinedBy ?? []), credential] });
    }
  }
  const channels = [...byId.values()].sort((a, b) => (a.name ?? a.id).localeCompare(b.name ?? b.id));
  return ok({ channels, hasAccount: connected.value.users.account !== undefined });
}

export interface Wanted {
  source: string;
  count: number;
  rule: "not-invited" | "source-unseen";
}

/** The conversations most often refused in the last week for want of an invitation, less those invited to since. */
export async function wantedChannels(browsing: Browsing): Promise<Wanted[]> {
  const { store } = await browsing.installation.store();
  const filter = { workspace: browsing.workspace, outcome: "refused", sinceMs: browsing.now() - WEEK_MS } as const;
  const refusedBy = async (rule: Wanted["rule"]): Promise<Wanted[]> =>
    (await store.auditBySource(filter, rule, MAX_WANTED)).map((row) => ({ ...row, rule }));
  const wanted = [...(await refusedBy("not-invited")), ...(await refusedBy("source-unseen"))];
  const joined = wanted.length > 0 ? await joinedChannels(browsing, "bot") : undefined;
  const invited = new Set(joined?.ok ? joined.value.map(({ id }) => id) : []);
  return wanted.filter(({ source }) => !invited.has(source)).sort((a, b) => b.count - a.count);
}
