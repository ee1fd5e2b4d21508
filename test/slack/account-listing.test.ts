import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/store/index.js";
import { stores } from "../support/stores.js";
import { connectTo, fault, sandboxForTest, source, value } from "./connected.js";

describe.each(stores)("the listing of accounts, on $name", ({ fresh }) => {
  /** Processes on one store and one clock, in a workspace of `count` more accounts, of which the last is a guest. */
  async function company(count: number, maxPageSize?: number) {
    const sandbox = await sandboxForTest({ maxPageSize });
    const data = sandbox.workspace;
    const people = Array.from({ length: count }, (_, n) =>
      data.addUser({ id: `U1${n}`, kind: n === count - 1 ? "guest" : "member" }),
    );
    data.addChannel({ id: "C0OPS", members: people.slice(-2) });
    const store = await openStore(await fresh());
    onTestFinished(() => store.close());
    const clock = { nowMs: 1_800_000_000_000 };
    async function start() {
      const slack = await connectTo(sandbox, { accounts: store, pauses: store, now: () => clock.nowMs });
      const guestsIn = (id = "C0OPS") => slack.workspace.startGuests(id)(source(id));
      return { guestsIn, close: slack.close };
    }
    const calls = (method) => sandbox.calls.filter((call) => call.method === method).map(({ params }) => params);
    const settled = (test) =>
      vi.waitUntil(async () => {
        const listing = await store.accountListing("T0ACME");
        return listing?.heldUntilMs === 0 && test(listing) && listing;
      }, 20_000);
    const listed = () => settled(({ cursor, startedAtMs }) => !cursor && startedAtMs === clock.nowMs);
    return { sandbox, data, people, store, clock, start, calls, settled, listed };
  }

  test("two processes ask for each page once between them", async () => {
    const { start, calls, listed, data } = await company(40, 5);
    const both = [await start(), await start()];
    for (const guests of await Promise.all(both.map(({ guestsIn }) => guestsIn()))) {
      expect(value(guests).value).toEqual(["U139"]);
    }
    const { total } = await listed();
    expect(total).toBe(data.users.size - 1);
    expect(calls("users.list")).toHaveLength(Math.ceil(total / 5));
  });

  test("another process goes on from the page at which one was stopped", async () => {
    const { start, calls, listed, settled, sandbox } = await company(40, 5);
    sandbox.inject({ method: "users.list", skip: 3, times: 1, status: 500 });
    const first = await start();
    await first.guestsIn();
    await vi.waitUntil(() => calls("users.list").length === 4);
    await first.close();
    const { cursor } = await settled(({ listed }) => listed === 15);
    await (await start()).guestsIn();
    await listed();
    expect(calls("users.list")[4].cursor).toBe(cursor);
  });

  test("a process that died while it held the listing stops the others for 20 seconds at most", async () => {
    const { start, store, clock, listed, calls } = await company(5);
    const held = { startedAtMs: 0, listed: 0, total: 0, heldUntilMs: clock.nowMs + 20_000 };
    await store.swapAccountListing("T0ACME", held, held);
    expect(value(await (await start()).guestsIn()).value).toEqual(["U14"]);
    expect(calls("users.list")).toEqual([]);
    clock.nowMs += 20_000;
    await listed();
  });

  test("a pass starts again when its cursor has expired", async () => {
    const { start, sandbox, calls, settled, listed } = await company(20, 5);
    sandbox.inject({ method: "users.list", skip: 1, times: 1, error: "invalid_cursor" });
    const { guestsIn } = await start();
    await guestsIn();
    await settled(({ listed }) => listed === 0);
    // The store shows the reset just before the failed step ends, and a caller who comes between the two joins that step.
    await vi.waitUntil(() => guestsIn().then(() => calls("users.list").length > 2), 20_000);
    await listed();
    expect(calls("users.list")[2].cursor).toBeUndefined();
  });

  test("a list of many pages is refreshed at half its age while nobody asks", async () => {
    const { start, clock, listed, calls, data, sandbox } = await company(1_200);
    const { guestsIn } = await start();
    await guestsIn();
    await listed();
    data.updateUser("U11198", { kind: "guest" });
    clock.nowMs += 150_000;
    await listed();
    sandbox.calls.length = 0;
    expect([value(await guestsIn()).value, calls("users.info")]).toEqual([["U11198", "U11199"], []]);
  });

  test.each([
    [20_000, 295_000],
    [200_000, 2_950_000],
  ])("among %i accounts an entry serves for %i ms, and is then looked up", async (total, maxAgeMs) => {
    const { start, store, clock, calls, sandbox } = await company(2);
    sandbox.inject({ method: "users.list", status: 500 });
    const listing = { startedAtMs: clock.nowMs, listed: total, total, heldUntilMs: 0 };
    await store.swapAccountListing("T0ACME", listing, listing);
    await store.saveAccounts(
      "T0ACME",
      ["U10", "U11"].map((id) => ({ id, isGuest: false, seenAtMs: clock.nowMs })),
    );
    const { guestsIn } = await start();
    clock.nowMs += maxAgeMs;
    expect([value(await guestsIn()).value, calls("users.info")]).toEqual([[], []]);
    clock.nowMs += 1;
    expect(value(await guestsIn()).value).toEqual(["U11"]);
  });

  test("without a listing, a larger channel is looked up in parts, and is for later until all are known", async () => {
    const { start, data, people, sandbox, calls } = await company(60);
    sandbox.inject({ method: "users.list", status: 500 });
    data.addChannel({ id: "C0ALL", members: people });
    const { guestsIn } = await start();
    expect(await guestsIn("C0ALL")).toEqual(fault("rate_limited", { retryAfterSeconds: 30 }));
    expect([value(await guestsIn("C0ALL")).value, calls("users.info").length]).toEqual([["U159"], 60]);
  });

  test("a flag belongs to its workspace", async () => {
    const { store } = await company(2);
    await store.saveAccounts("T1", [{ id: "U1", isGuest: false, seenAtMs: 5 }]);
    expect(await store.guestFlags("T1", ["U1", "U2"], 5, 5)).toEqual(new Map([["U1", false]]));
    expect(await store.guestFlags("T2", ["U1"], 5, 5)).toEqual(new Map());
  });
});
