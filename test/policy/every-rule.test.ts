import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { audienceNeeded, decide, decisive, OUT_OF_SCOPE, objection, UNDECIDED } from "../../src/policy/decide.js";
import { RULES } from "../../src/policy/rules.js";

const channel = {
  id: "C1",
  name: "ops",
  kind: "channel",
  private: false,
  shared: false,
  reader: "bot",
  hasRequester: true,
};
const other = { ...channel, id: "C2", name: "lounge" };
const secret = { ...channel, private: true };
const ownDm = { ...secret, id: "D1", name: undefined, kind: "dm", peer: "U1" };
const ON = { disabled: false, requesterRevoked: false, rules: DEFAULT_RULES, rulesVersion: 0 };

/** A member asks in one public channel about another. Each case changes only what its rule needs. */
const query = ({ action = "read", scope, rules, access, ...facts } = {}) => ({
  action,
  scope,
  rules: { ...DEFAULT_RULES, ...rules },
  facts: {
    switches: ON,
    access: {
      requester: { id: "U1", standing: "member" },
      source: channel,
      destination: other,
      origin: "C2",
      audience: { guestsInSource: true },
      ...access,
    },
    ...facts,
  },
});
const fault = (during, kind, more = {}) => ({ fault: { during, cause: { kind, ...more } } });
const task = (markers, destination = "D1") => ({
  action: "publish",
  task: { origin: "D1", markers, destinations: [destination] },
});
const ruleOf = (change) => decide(query(change)).rule;

/** The facts that lead to each rule, and for one that means later, the wait. */
const CASES = {
  "run-revoked": [{ switches: { ...ON, runRevoked: true } }],
  "task-revoked": [{ switches: { ...ON, taskRevoked: true } }],
  "key-removed": [{ switches: { ...ON, keyRemoved: true } }],
  "run-expired": [{ runExpired: true }],
  disabled: [{ switches: { ...ON, disabled: true } }],
  "requester-revoked": [{ switches: { ...ON, requesterRevoked: true } }],
  "rules-unreadable": [{ switches: { ...ON, rules: "unreadable" } }],
  "requester-not-listed": [{ asker: { id: "U1", inGroup: false }, rules: { requesters: ["U2", "S1"] } }],
  quota: [{ quota: { needed: 2, granted: 1, retryAfterSeconds: 17 } }, 17],
  "too-many-links": [{ linkPosition: 3 }],
  "file-link": [{ unfound: "file" }],
  "unknown-link": [{ hasUnknownLink: true }],
  "out-of-scope": [{ scope: { covered: ["1.1"], threads: ["2.2"] } }],
  "unknown-name": [{ unfound: "name" }],
  "requester-inactive": [{ access: { requester: { id: "U1", standing: "none" } } }],
  "source-unseen": [{ access: { source: undefined } }],
  "denied-source": [{ rules: { deny: ["#op*"] } }],
  "excluded-from-ai": [{ access: { source: { ...channel, excludedFromAi: true } } }],
  "not-invited": [{ access: { source: { ...channel, reader: undefined } } }],
  "foreign-dm-source": [{ access: { source: { ...ownDm, peer: "U2" } } }],
  "not-in-source": [{ access: { source: { ...secret, hasRequester: false } } }],
  "private-not-granted": [{ access: { source: secret, publicOnly: true } }],
  "private-sources-off": [{ access: { source: secret }, rules: { private_sources: false } }],
  "confined-source": [{ rules: { confine: ["C1"] } }],
  "destination-unseen": [{ access: { destination: undefined } }],
  "external-destination": [{ access: { destination: "external" } }],
  direct: [{ access: { destination: "direct" } }],
  "same-conversation": [{ access: { destination: channel } }],
  "shared-destination": [{ access: { destination: { ...other, shared: true } } }],
  "own-dm": [{ access: { destination: ownDm } }],
  "foreign-dm-destination": [{ access: { destination: { ...ownDm, peer: "U2" } } }],
  "not-in-destination": [{ access: { destination: { ...other, private: true, hasRequester: false } } }],
  "same-audience": [
    {
      access: { source: secret, destination: { ...other, private: true }, audience: { everyoneInSource: true } },
      rules: { same_audience: true },
    },
  ],
  "private-source": [{ access: { source: secret } }],
  "limited-requester": [{ access: { requester: { id: "U1", standing: "limited" } } }],
  "guest-in-destination": [{ access: { audience: undefined }, rules: { count_guests: true } }],
  "public-source": [{}],
  "files-off": [{ action: "open-file", rules: { files: false } }],
  "opened-up": [{ action: "publish", unproved: "opened-up" }],
  "changed-since-read": [{ action: "remember", unproved: "other-requester" }],
  "too-much-to-check": [{ action: "remember", unproved: "over-budget" }],
  "task-elsewhere": [{ switches: { ...ON, taskElsewhere: true } }],
  "unknown-memory": [{ action: "remember", unrecorded: "memory" }],
  "private-turn": [{ action: "publish", privateToOrigin: true }],
  "history-kept": [{ action: "remember", turn: "history" }],
  "history-empty": [{ action: "remember", turn: "no-history" }],
  "answer-in-origin": [{ action: "publish", turn: "origin" }],
  "private-answer": [{ action: "publish", turn: "requester" }],
  "shared-by-requester": [{ action: "share", access: { source: secret, audience: undefined } }],
  "sharing-off": [{ action: "share", rules: { sharing: false } }],
  "unknown-share": [{ action: "share", unrecorded: "share" }],
  "share-expired": [{ action: "share", offer: { expired: true } }],
  "already-shared": [{ action: "share", offer: { used: true } }],
  "audience-grew": [{ action: "share", offer: { audienceGrew: true } }],
  "own-profile": [{ action: "name", ownProfileTo: ["direct"] }],
  "origin-only": [task([{ source: "D1" }])],
  "no-sources": [task([])],
  "rate-limited": [fault("fetch", "rate_limited", { retryAfterSeconds: 31 }), 31],
  "lookup-failed": [fault("lookup", "unavailable"), 5],
  "fetch-failed": [fault("fetch", "unavailable"), 5],
  "changed-meanwhile": [{ changedMeanwhile: true }, 1],
  "slack-refused": [fault("lookup", "final")],
  "missing-scope": [fault("fetch", "missing_scope")],
  "not-found": [fault("fetch", "not_found")],
};

describe("every rule that the audit trail can hold comes from decide", () => {
  test("each has a case here", () => {
    expect(Object.keys(CASES).sort()).toEqual(Object.keys(RULES).sort());
  });

  test.each(Object.entries(CASES))("%s", (rule, [change, waitSeconds]) => {
    const { allow, rule: decided, retryAfterSeconds } = decide(query(change));
    expect([decided, allow, retryAfterSeconds]).toEqual([rule, RULES[rule].effect === "allowed", waitSeconds]);
  });

  test("and no code outside the policy makes a decision of its own", () => {
    const files = ["gate", "catalog", "signin"].flatMap((folder) =>
      readdirSync("src", { recursive: true }).filter((file) => file.startsWith(`${folder}/`) && file.endsWith(".ts")),
    );
    expect(
      files.filter((file) => /\ballow: (?:true|false),\s+rule: "/.test(readFileSync(`src/${file}`, "utf8"))),
    ).toEqual([]);
  });
});

test.each([
  ["a listed requester", { asker: { id: "U1", inGroup: false }, rules: { requesters: ["U1"] } }],
  ["a requester in a listed group", { asker: { id: "U1", inGroup: true }, rules: { requesters: ["S1"] } }],
  ["anyone, when no requesters are listed", { asker: { id: "U1", inGroup: false } }],
  ["the third link", { linkPosition: 2 }],
  ["the last unit of a quota", { quota: { needed: 2, granted: 2, retryAfterSeconds: 17 } }],
  ["a linked thread", { scope: { covered: ["1.1", "2.2"], threads: ["2.2"] } }],
  ["the name of a linked thread's channel", { action: "name", scope: { covered: ["1.1"] } }],
  ["a message while files are off", { rules: { files: false } }],
  ["a file while files are on", { action: "open-file", holdsFile: true }],
  ["an answer, when only sharing is off", { action: "publish", rules: { sharing: false } }],
  [
    "a guest's channel, when guests are not counted",
    { access: { audience: undefined }, rules: { count_guests: false } },
  ],
  ...["remember", "publish"].map((action) => [
    `a public channel that the bot has left, to ${action}`,
    { action, access: { source: { ...channel, reader: undefined } } },
  ]),
])("%s passes", (_name, change) => {
  expect(ruleOf(change)).toBe("public-source");
});

test.each([
  ["out-of-scope", { scope: { covered: ["1.1"] } }],
  ["out-of-scope", { action: "name", scope: { covered: [] } }],
  ["files-off", { action: "publish", holdsFile: true, rules: { files: false } }],
  ["not-invited", fault("fetch", "no_access")],
  ["not-invited", { action: "publish", access: { source: { ...secret, reader: undefined } } }],
  ["missing-scope", { access: { source: { ...channel, lacksScope: "channels:history" } } }],
  ["private-source", { access: { source: { ...secret, lacksScope: "groups:history" } } }],
  ["private-source", { access: { source: secret }, rules: { confine: ["C1"] } }],
  ["confined-source", { access: { source: { ...channel, hasRequester: false } }, rules: { confine: ["#ops"] } }],
  ["same-conversation", { access: { destination: channel }, rules: { confine: ["#ops"] } }],
  [
    "same-conversation",
    { access: { source: secret, destination: secret, origin: "C1" }, rules: { private_sources: false } },
  ],
  ["public-source", { rules: { private_sources: false } }],
  ["private-source", { access: { source: secret, destination: { ...ownDm, kind: "group_dm" } } }],
  ["denied-source", { access: { source: { ...channel, formerNames: ["HR"] } }, rules: { deny: ["#hr"] } }],
  ...[
    ["destination-unseen", { destination: undefined }],
    ["destination-unseen", { destination: "direct" }],
    ["shared-destination", { source: { ...other, shared: true }, destination: { ...other, shared: true } }],
    ["foreign-dm-destination", { destination: { ...ownDm, peer: "U2" } }],
    ["shared-by-requester", { destination: ownDm }],
    ["shared-by-requester", { source: { ...channel, reader: undefined } }],
    ["not-in-destination", { destination: { ...other, private: true, hasRequester: false } }],
    ["shared-by-requester", { destination: { ...other, hasRequester: false } }],
    ["not-in-source", { source: { ...secret, hasRequester: false } }],
    ["confined-source", { source: secret }, { confine: ["C1"] }],
    ["shared-by-requester", { destination: channel }, { confine: ["C1"] }],
  ].map(([rule, access, rules]) => [rule, { action: "share", access, rules }]),
  ["external-destination", { ownProfileTo: ["direct", "external"] }],
])("%s decides %j", (rule, change) => {
  expect(ruleOf(change)).toBe(rule);
});

test.each([
  { rules: { same_audience: false } },
  { access: { audience: { everyoneInSource: false } } },
  { access: { audience: undefined } },
  { access: { destination: other } },
  { access: { source: channel } },
  { access: { requester: { id: "U1", standing: "limited" } } },
])("same-audience needs every one of its conditions, and lacks one with %j", ({ access, rules }) => {
  const [allowed] = CASES["same-audience"];
  expect(ruleOf({ access: { ...allowed.access, ...access }, rules: { ...allowed.rules, ...rules } })).not.toBe(
    "same-audience",
  );
});

test("facts that decide nothing yet allow nothing, mean later, and raise no objection", () => {
  const early = { action: "read", facts: { switches: ON }, rules: DEFAULT_RULES };
  expect(decide(early)).toEqual({ allow: false, rule: "lookup-failed", retryAfterSeconds: 5 });
  expect([objection(early), objection(query())]).toEqual([undefined, undefined]);
  expect(objection(query(fault("lookup", "unavailable")))).toEqual(UNDECIDED);
  expect(OUT_OF_SCOPE).toStrictEqual({ allow: false, rule: "out-of-scope" });
  expect(decide(query({ unfound: "name-so-far" }))).toEqual({
    allow: false,
    rule: "unknown-name",
    retryAfterSeconds: 1,
  });
});

describe("a refusal names its cause", () => {
  test.each(["not-invited", "shared-destination", "guest-in-destination"])(
    "of %s only for a public channel that the requester can open",
    (rule) => {
      const [change] = CASES[rule];
      const source = change.access.source ?? channel;
      const says = (access, rules = {}) =>
        decide(query({ access: { ...change.access, ...access }, rules: { ...change.rules, ...rules } })).says;
      expect(says({})).toBe(RULES[rule].saysIfVisible);
      expect(says({})).toMatch(/\/invite|Ask me in a DM/);
      expect([
        says({ source: { ...source, private: true } }),
        says({ source: undefined }),
        says({ requester: { id: "U1", standing: "limited" } }),
        says({}, { confine: ["C1"] }),
        says({}, { deny: ["C1"] }),
      ]).toEqual(Array(5).fill(undefined));
    },
  );

  test("when it rests on the request alone", () => {
    expect(decide(query({ linkPosition: 3, access: { source: secret } })).says).toMatch(/3 links/);
  });
});

test("the destination's people are asked for only when they could turn a refusal around", () => {
  const unasked = (change) => audienceNeeded(query({ ...change, access: { ...change.access, audience: undefined } }));
  expect(unasked({ rules: { count_guests: true } })).toBe("guestsInSource");
  expect(unasked(CASES["same-audience"][0])).toBe("everyoneInSource");
  expect(unasked({ access: { source: secret }, rules: { count_guests: true } })).toBeUndefined();
  expect(unasked({ rules: { count_guests: false } })).toBeUndefined();
});

test("of several refusals a final one speaks for all, and otherwise the longest wait", () => {
  const [no, soon, late] = [OUT_OF_SCOPE, UNDECIDED, { ...UNDECIDED, retryAfterSeconds: 60 }];
  expect([decisive([soon, no, late]), decisive([soon, late]), decisive([])]).toEqual([no, late, undefined]);
});
