import { describe, expect, test } from "vitest";
import { SAMPLE } from "../../src/sandbox/index.js";
import { directGate } from "../manager/support.js";
import { revokeRequester } from "../support/switches.js";
import { stopClock } from "./reads.support.js";
import { managed, shown } from "./turn.support.js";

const { secret, thread, general } = SAMPLE;
const ANSWER = `We sign on **Friday**: [the thread](${secret.link}).`;

/** Dana has asked about #secret in `origin`, and has been given a private answer. */
async function answered(origin = "C0GENERAL", prepare = (_server) => {}) {
  const server = await managed();
  await prepare(server);
  const offer = await server.turn({ origin, text: secret.link, private_answers: true }, ANSWER);
  expect(offer.deliver).toBe("requester");
  return { ...server, offer, share: (args = {}) => server.share(offer, { origin, ...args }) };
}

function expectNowhere(result, notice = "That answer can't be shared here.") {
  expect(result).toEqual({ deliver: "nowhere", messages: [], private_messages: [expect.anything()] });
  expect(shown(result.private_messages)).toContain(notice);
  expect(shown(result.private_messages)).not.toContain("Friday");
}

test("the requester shares what they saw, under their name, and the audit trail has the sources", async () => {
  const { turn, share, audited, decisions } = await managed();
  const { memory } = await turn({ text: thread.link });
  const offer = await turn({ memory, text: secret.link, private_answers: true }, ANSWER);
  const shared = await share(offer);
  expect(shared).toEqual({ deliver: "origin", messages: [expect.anything()], private_messages: [] });
  for (const part of ["Dana", "Friday", secret.link]) expect(shown(shared.messages)).toContain(part);
  expect(audited("share_answer")).toEqual(
    ["C0FRONT", "C0GENERAL", "C0SECRET"].map((source) => `${source} C0GENERAL shared-by-requester`),
  );
  expect(decisions.at(-1)).toMatchObject({ run: offer.run, requester: "U0DANA", outcome: "allowed" });
  expect((await turn({ memory, requester: "U0SAM" })).history).toBe("keep");
});

test("an answer is shared once, whichever of its tokens is used and however many clicks come at once", async () => {
  const { share, offer, host, rule } = await answered();
  const finish = async () => (await host("finish_turn", { run: offer.run, text: ANSWER })).data;
  const again = await finish();
  const results = await Promise.all([share(), share(), share({ share: again.share })]);
  expect(results.map(({ deliver }) => deliver).sort()).toEqual(["nowhere", "nowhere", "origin"]);
  expectNowhere(await share(), "That answer has been shared already.");
  expect(rule()).toBe("already-shared");
  expect(await finish()).toEqual({ ...again, share: undefined, audience: undefined });
});

test.each([
  ["another requester", { requester: "U0SAM" }],
  ["another origin", { origin: "C0FRONT" }],
  ["another text", { text: `${ANSWER} And more.` }],
])("a share for %s goes nowhere, and does not use the offer up", async (_name, change) => {
  const { share, rule } = await answered();
  expectNowhere(await share(change));
  expect(rule()).toBe("unknown-share");
  expect((await share()).deliver).toBe("origin");
});

test("a token that is forged, or is another answer's, goes nowhere", async () => {
  const { share, offer, turn } = await answered();
  const other = await turn({ text: "<#C0HR>", private_answers: true }, "Nothing.");
  const mixed = `${other.share.split(".")[0]}.${offer.run}`;
  for (const token of ["", "rgs_forged", `rgs_forged.${offer.run}`, offer.run, other.share, mixed])
    expectNowhere(await share({ share: token }));
});

test("an answer can be shared for an hour, which finishing again does not extend", async () => {
  const pass = stopClock();
  const { share, offer, host, store } = await answered();
  pass(3_599_999);
  const finish = async () => (await host("finish_turn", { run: offer.run, text: ANSWER })).data;
  const again = await finish();
  pass(1);
  for (const token of [offer.share, again.share]) expectNowhere(await share({ share: token }), "for an hour");
  expect((await finish()).share).toBeUndefined();
  await store.prune({ nowMs: Date.now(), beforeMs: 0 });
  expectNowhere(await share(), "for an hour");
});

describe("between the offer and the click", () => {
  const GREW = "More people can see this conversation";
  const privateRoom = ({ data }) =>
    data.addChannel({ id: "C0ROOM", name: "room", private: true, members: ["U0DANA", "U0SAM", "U0LEE", "U0BOT"] });

  test.each([
    ["the origin goes public", ({ data }) => data.updateChannel("C0ROOM", { private: false }), "- audience-grew", GREW],
    [
      "one guest takes another's place",
      ({ data }) => [data.leave("C0ROOM", "U0LEE"), data.join("C0ROOM", data.addUser({ id: "U0GIL", kind: "guest" }))],
      "- audience-grew",
      GREW,
    ],
    ["the origin is shared", ({ data }) => data.makeShared("C0ROOM"), "C0ROOM shared-destination"],
    ["the requester leaves the source", ({ data }) => data.leave("C0SECRET", "U0DANA"), "C0SECRET not-in-source"],
    ["the requester is deactivated", ({ data }) => data.deactivate("U0DANA"), "C0ROOM requester-inactive"],
    ["the requester is cut off", ({ store }) => revokeRequester(store, "U0DANA"), "- requester-revoked"],
    ["the source is confined", ({ apply }) => apply({ confine: ["#secret"] }), "C0SECRET confined-source"],
    ["the source is denied", ({ apply }) => apply({ deny: ["#secret"] }), "C0SECRET denied-source"],
    ["sharing is turned off", ({ apply }) => apply({ sharing: false }), "- sharing-off", "Sharing is turned off"],
  ])("if %s, nothing is shared", async (_name, change, row, notice?) => {
    const server = await answered("C0ROOM", privateRoom);
    expect(server.offer.audience).toBe("Everyone in #room, including 1 guest");
    await change(server);
    expectNowhere(await server.share(), notice);
    expect(server.audited("share_answer")).toEqual([row.replace(" ", " C0ROOM ")]);
  });

  test("a new member, a guest who leaves or an edit does not stop it", async () => {
    const { share, data } = await answered("C0ROOM", privateRoom);
    data.join("C0ROOM", data.addUser({ id: "U0NEW" }));
    data.leave("C0ROOM", "U0LEE");
    data.editMessage("C0SECRET", secret.ts, { text: "-" });
    expect((await share()).deliver).toBe("origin");
  });

  test("a guest who joins during a slow share stops it", async () => {
    const pass = stopClock();
    const { turn, share, sandbox, data } = await managed();
    const offer = await turn({ text: secret.link, private_answers: true }, "See <#C0DESIGN>.");
    const before = () => [data.join("C0GENERAL", "U0LEE"), pass(4_000)];
    sandbox.inject({ method: "conversations.info", params: { channel: "C0DESIGN" }, before });
    expectNowhere(await share(offer), GREW);
  });

  test.each(["users.info", "conversations.members"])(
    "a busy %s means later, and does not use the offer up",
    async (method) => {
      const { share, sandbox } = await answered();
      const heal = sandbox.inject({ method, status: 500 });
      expect(await share()).toEqual({ deliver: "later", messages: [], private_messages: [], retry_after: 5 });
      heal();
      expect((await share()).deliver).toBe("origin");
    },
  );

  test("a name that the requester was not shown is not shared", async () => {
    const { turn, share, data } = await managed();
    const offer = await turn({ text: secret.link, private_answers: true }, "See <#C0HR> and <#C0FRONT>.");
    data.updateChannel("C0HR", { private: false });
    expect(shown((await share(offer)).messages)).toMatch(/^(?!.*#hr).*#frontend/);
  });
});

describe("the offer", () => {
  test.each([
    ["the origin is shared with another company", "C0PARTNER", {}],
    ["the manager has turned sharing off", "C0GENERAL", { sharing: false }],
    ["the manager confines the source", "C0GENERAL", { confine: ["#secret"] }],
  ])("is not made when %s", async (_name, origin, rules) => {
    const { offer } = await answered(origin, ({ apply }) => apply(rules));
    expect([offer.share, offer.audience]).toEqual([undefined, undefined]);
  });

  test.each([
    ["C0FRONT", {}, "Everyone in #frontend, including 1 guest, and any member of the workspace who opens it"],
    [
      "C0FRONT",
      { count_guests: false, confine: ["C0FRONT"] },
      "Everyone in #frontend, including 1 guest, and any member of the workspace who opens it",
    ],
    ["G0TRIO", {}, "Everyone in this conversation"],
  ])("names the audience of %s under %j", async (origin, rules, audience) => {
    expect((await answered(origin, ({ apply }) => apply(rules))).offer.audience).toBe(audience);
  });

  test("is not made for an answer that has grown too long for share_answer to take", async () => {
    const { turn } = await managed();
    const answer = "https://a.example/x ".padEnd(200_000, "word ");
    const offer = await turn({ text: secret.link, private_answers: true }, answer);
    expect([offer.deliver, offer.private_text.length > answer.length, offer.share]).toEqual([
      "requester",
      true,
      undefined,
    ]);
  });

  test("waits until the origin's guests are known", async () => {
    const { begin, sandbox } = await managed();
    const asked = await begin({ text: secret.link, private_answers: true });
    const heal = sandbox.inject({ method: "conversations.members", status: 500 });
    expect((await asked.finish()).deliver).toBe("later");
    heal();
    expect((await asked.finish()).share).toBeDefined();
  });
});

test("explain says whether a private answer could be shared", async () => {
  const { gate } = await directGate();
  const sharing = async (origin, source) =>
    (await gate.explain({ requester: "U0DANA", origin, destinations: [], source })).value.sharing;
  expect(await sharing("C0GENERAL", secret.link)).toEqual({ allowed: true, rule: "shared-by-requester" });
  expect(await sharing("C0PARTNER", general.link)).toEqual({ allowed: false, rule: "shared-destination" });
  for (const [origin, source] of [
    ["C0GENERAL", thread.link],
    ["C0GENERAL", SAMPLE.hr.link],
    ["internal", secret.link],
  ])
    expect(await sharing(origin, source)).toBeUndefined();
});
