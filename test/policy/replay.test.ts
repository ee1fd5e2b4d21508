import { expect, test } from "vitest";
import { factsToRecord, recordedQuery } from "../../src/policy/replay.js";

const flags = { id: "C1", kind: "channel", private: true, shared: false, reader: "bot", hasRequester: true };
const requester = { id: "U1", standing: "member" };

test("the audit trail keeps the ids and flags that a decision rested on, and no name", () => {
  const rest = { origin: "C2", publicOnly: true, audience: { guestsInSource: true } };
  const access = {
    requester: { ...requester, name: "Ana" },
    source: { ...flags, name: "layoffs", formerNames: ["hr"] },
    destination: { ...flags, id: "C2", name: "lounge" },
    ...rest,
  };
  expect(factsToRecord("publish", access, true)).toEqual({
    action: "publish",
    requester,
    source: flags,
    destination: { ...flags, id: "C2" },
    holdsFile: true,
    ...rest,
  });
  expect(factsToRecord("read", { requester, destination: "direct" })).toEqual({
    action: "read",
    requester,
    destination: "direct",
  });
});

test("a recorded decision is asked again with its own action and facts", () => {
  const facts = factsToRecord("share", { requester, source: flags, destination: "direct" }, true);
  expect(recordedQuery({ tool: "slack_file", facts })).toEqual({
    action: "share",
    facts: { access: facts, holdsFile: true },
  });
});

test.each([
  ["publish", { tool: "check_publication", rule: "direct", facts: { saved: true } }],
  ["open-file", { tool: "slack_file", rule: "direct", facts: {} }],
  ["open-file", { tool: "resolve_references", rule: "files-off" }],
  ["read", { tool: "slack_thread", rule: "files-off", facts: {} }],
  ["read", { tool: "slack_thread", rule: "quota" }],
])("a row without an action stands for %s when it is %j", (action, row) => {
  expect(recordedQuery(row).action).toBe(action);
});
