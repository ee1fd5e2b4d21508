import { connected, value } from "./connected.js";

export const INFO = "conversations.info";
export const LIST = "users.conversations";
export const MEMBERS = "conversations.members";

/** The sample workspace on a clock that moves only when told to. `short` first uses up the ample half of a minute. */
export async function withAccess({
  short = false,
  ...options
}: Parameters<typeof connected>[0] & { short?: boolean } = {}) {
  const clock = { nowMs: 0 };
  const { sandbox, data, slack } = await connected({ ...options, slack: { now: () => clock.nowMs, ...options.slack } });
  const spend = (count: number, call: () => Promise<unknown>) => Promise.all(Array.from({ length: count }, call));

  const ask = (requester: string, conversations: string[], rest = {}) =>
    slack.lookUpAccess({ requester, conversations, origin: "D0ELSEWHERE", ...rest });

  /** A new minute, with no calls on record. */
  async function nextMinute() {
    clock.nowMs += 60_000;
    let made = 0;
    if (short) await spend(25, () => slack.describe(`C${clock.nowMs}X${made++}`));
    sandbox.calls.length = 0;
  }
  await nextMinute();

  return {
    sandbox,
    data,
    slack,
    clock,
    ask,
    spend,
    nextMinute,
    place: async (requester: string, id: string, rest = {}) =>
      value(await ask(requester, [id], rest)).conversations.get(id).value,
    /** The calls made since the last time that this was asked. */
    made: () =>
      sandbox.calls
        .splice(0)
        .map(({ identity, method }) => (identity === "U0BOT" ? method : `account ${method}`))
        .sort(),
  };
}
