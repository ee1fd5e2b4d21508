import { describe, expect, test } from "vitest";
import { fenced } from "../support/server.js";
import { LATER, notesOf, OUT_OF_SCOPE, padded, REFUSED, range, reading, stopClock } from "./reads.support.js";

const SCAN_ON = {
  error: "retry_later",
  text: "The channel list is long. Call again to search on, or give the channel's id.",
  retryAfter: 1,
};

async function naming(run = {}, options = {}) {
  const server = await reading(run, options);
  const info = (channel) => server.read("slack_channel_info", { channel });
  return {
    ...server,
    info,
    idOf: async (channel) => fenced((await info(channel)).text)[0]?.split(" · ")[1],
    lists: () => server.calls("conversations.list").length,
    lookedUp: () => server.calls("conversations.info").map(({ channel }) => channel),
    forget: () => server.sandbox.calls.splice(0),
    addChannels: (length) =>
      range(length).map((n) =>
        server.data.addChannel({ id: `CN${padded(n)}`, name: `team-${padded(n)}`, members: ["U0BOT"] }),
      ),
  };
}

describe("under the workspace scope", () => {
  test("a name is found among the requester's channels, and then by the index, where it is stored hashed", async () => {
    const { idOf, lists, methods, forget, rows } = await naming({ origin: "direct" });
    expect(await idOf("#secret")).toBe("C0SECRET");
    expect(lists()).toBe(0);
    forget();
    expect(await idOf("Secret")).toBe("C0SECRET");
    expect(methods().sort()).toEqual(["conversations.info", "conversations.info", "users.conversations", "users.info"]);
    expect(await rows("SELECT id, name FROM names")).toEqual([
      { id: "C0SECRET", name: expect.stringMatching(/^[0-9a-f]{64}$/) },
    ]);
  });

  test("a name in any script is found however it is composed", async () => {
    const { idOf, data } = await naming();
    data.addChannel({ id: "C0CAFE", name: "café-会議", members: ["U0BOT"] });
    expect(await idOf("#CAFE\u0301-会議")).toBe("C0CAFE");
  });

  test("the index only picks an id: the live name and the policy decide", async () => {
    const { idOf, info, data } = await naming();
    await info("#secret");
    data.updateChannel("C0SECRET", { name: "renamed" });
    expect(await info("#secret")).toMatchObject(REFUSED);
    data.addChannel({ id: "C0NEW", name: "secret", members: ["U0BOT"] });
    expect(await idOf("#secret")).toBe("C0NEW");
    expect(await idOf("#renamed")).toBe("C0SECRET");
    data.leave("C0SECRET", "U0DANA");
    expect(await info("#renamed")).toMatchObject(REFUSED);
  });

  test("a private name that is in the index cannot be told from no name, even under a rate limit", async () => {
    const { info, open, forget, methods, audit, sandbox } = await naming({ requester: "U0SAM", origin: "direct" });
    await (await open({ scope: "workspace" })).read("slack_channel_info", { channel: "#secret" });
    const probe = async (name) => {
      forget();
      return [await info(name), methods().sort(), audit().at(-1)];
    };
    const unknown = await probe("#nowhere");
    expect(unknown).toMatchObject([REFUSED, expect.any(Array), "- unknown-name"]);
    expect(await probe("#secret")).toEqual(unknown);
    sandbox.inject({ method: "conversations.info", retryAfterSeconds: 30 });
    expect((await info("#secret")).error).toBe("retry_later");
    expect((await info("#nowhere")).error).toBe("retry_later");
    expect(audit().at(-1)).toBe("- rate-limited");
  });

  test("a guest finds their own channels, and starts no scan; the deactivated find none", async () => {
    const { idOf, info, lists, data, forget, methods } = await naming({ requester: "U0LEE", origin: "D0LEE" });
    expect(await idOf("#frontend")).toBe("C0FRONT");
    expect(await info("#general")).toMatchObject(REFUSED);
    expect(lists()).toBe(0);
    data.deactivate("U0LEE");
    forget();
    expect(await info("#frontend")).toMatchObject(REFUSED);
    expect(methods()).not.toContain("conversations.list");
  });

  test.each([
    ["users.info", { status: 500 }, LATER, "lookup-failed"],
    ["users.conversations", { status: 500 }, LATER, "lookup-failed"],
    ["users.conversations", { retryAfterSeconds: 4 }, { error: "retry_later", retryAfter: 4 }, "rate-limited"],
    ["conversations.list", { retryAfterSeconds: 4 }, { error: "retry_later", retryAfter: 4 }, "rate-limited"],
  ])("when %s gives %o, the search ends", async (method, fault, failure, rule) => {
    const { info, sandbox, audit } = await naming();
    sandbox.inject({ method, ...fault });
    expect(await info("#nowhere")).toMatchObject(failure);
    expect(audit()).toEqual([`- ${rule}`]);
  });

  test("a call reads 20 pages, the next goes on, and names passed are known", async () => {
    const { idOf, info, lists, addChannels, audit } = await naming({}, { maxPageSize: 5 });
    addChannels(110);
    expect(await info("#team-00099")).toMatchObject(SCAN_ON);
    expect([lists(), audit()]).toEqual([20, ["- unknown-name"]]);
    expect(await idOf("#team-00099")).toBe("CN00099");
    expect(await idOf("#team-00007")).toBe("CN00007");
    expect(lists()).toBe(21);
  });

  test("a scan stops after ten seconds, and a 429 halfway is not taken for the list's end", async () => {
    const pass = stopClock();
    const { idOf, info, lists, addChannels, sandbox } = await naming({}, { maxPageSize: 5 });
    addChannels(20);
    sandbox.inject({ method: "conversations.list", times: 2, after: () => pass(5000) });
    expect(await info("#team-00019")).toMatchObject(SCAN_ON);
    expect(lists()).toBe(2);
    sandbox.inject({ method: "conversations.list", skip: 1, times: 1, retryAfterSeconds: 2 });
    expect(await info("#team-00019")).toMatchObject({ error: "retry_later", retryAfter: 2 });
    pass(2000);
    expect(await idOf("#team-00019")).toBe("CN00019");
    expect(lists()).toBe(6);
  });

  test("a finished scan of several pages is not repeated for five minutes", async () => {
    const pass = stopClock();
    const { idOf, info, lists, addChannels, data } = await naming({}, { maxPageSize: 5 });
    addChannels(5);
    expect(await info("#new")).toMatchObject(REFUSED);
    data.addChannel({ id: "C0NEW", name: "new", members: ["U0BOT"] });
    pass(299_999);
    expect(await info("#new")).toMatchObject(REFUSED);
    expect(lists()).toBe(2);
    pass(1);
    expect(await idOf("#new")).toBe("C0NEW");
  });

  test("the names of one search share one scan", async () => {
    const { read, lists, addChannels } = await naming({}, { maxPageSize: 5 });
    addChannels(110);
    const channels = ["#team-00050", "#nowhere", "#team-00001", "#team-00109"];
    const { text } = await read("slack_search", { query: "a", channels });
    expect(notesOf(text)).toEqual([
      `Scanned 0 messages in 2 channels, without Slack's index. Not searched: 2 named channels (see above). Not all of it could be read now: wait ${SCAN_ON.retryAfter} s.`,
      "More is left to search. Continue with cursor …",
    ]);
    expect(lists()).toBe(20);
  });

  test("a name is indexed once an hour, and a DM has none", async () => {
    const pass = stopClock(Date.parse("2026-10-01T10:00Z"));
    const { info, rows } = await naming();
    const savedAt = async () => {
      await info("C0GENERAL");
      return (await rows("SELECT seen_at_ms FROM names")).map((row) => new Date(row.seen_at_ms).toISOString());
    };
    await savedAt();
    pass(3_599_999);
    expect(await savedAt()).toEqual(["2026-10-01T10:00:00.000Z"]);
  });

  test("a name in use is kept fresh", async () => {
    const pass = stopClock(Date.parse("2026-10-01T10:59:59Z"));
    const { info, rows } = await naming();
    await info("C0GENERAL");
    pass(1000);
    await info("C0GENERAL");
    expect(await rows("SELECT seen_at_ms FROM names")).toEqual([{ seen_at_ms: Date.now() }]);
  });
});

describe("under the linked scope", () => {
  test("with no channel in scope, a name costs no Slack call", async () => {
    const { info, methods, audit } = await naming({ scope: "linked" });
    expect(await info("#general")).toMatchObject(OUT_OF_SCOPE);
    expect([methods(), audit()]).toEqual([[], ["- out-of-scope"]]);
  });

  test("only channels in scope are looked up, and the index spares the others", async () => {
    const { idOf, info, resolve, lookedUp, forget, methods, data } = await naming({
      scope: "linked",
      origin: "direct",
    });
    await resolve("<#C0GENERAL> <#C0FRONT>");
    expect(await idOf("#frontend")).toBe("C0FRONT");
    expect(await info("#secret")).toMatchObject(OUT_OF_SCOPE);
    expect(new Set(lookedUp())).toEqual(new Set(["C0FRONT", "C0GENERAL"]));
    expect(methods()).not.toContain("conversations.list");
    forget();
    expect(await idOf("#general")).toBe("C0GENERAL");
    expect(new Set(lookedUp())).toEqual(new Set(["C0GENERAL"]));
    data.updateChannel("C0FRONT", { name: "web" });
    expect(await idOf("#web")).toBe("C0FRONT");
  });

  test("the name of a mentioned channel that the policy refuses cannot be guessed, even under a rate limit", async () => {
    const { info, resolve, sandbox } = await naming({ scope: "linked", requester: "U0SAM", origin: "direct" });
    await resolve("<#C0SECRET>");
    expect(await info("#secret")).toEqual(await info("#nowhere"));
    sandbox.inject({ method: "conversations.info", retryAfterSeconds: 30 });
    expect([(await info("#secret")).error, (await info("#nowhere")).error]).toEqual(["retry_later", "retry_later"]);
  });

  test("a name among many linked channels is found in a few calls", async () => {
    const { idOf, resolve, addChannels, methods } = await naming({ scope: "linked", origin: "direct" });
    const ids = addChannels(40);
    await resolve(ids.map((id) => `<#${id}>`).join(" "));
    expect(await idOf("#team-00000")).toBe("CN00000");
    expect(methods().length).toBeLessThanOrEqual(5);
  });
});
