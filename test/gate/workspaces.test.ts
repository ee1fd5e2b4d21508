import { expect, onTestFinished, test } from "vitest";
import { openService } from "../../src/app/service.js";
import { readSettings } from "../../src/app/settings.js";
import { DEFAULT_RULES } from "../../src/domain/rules.js";
import { BETA, SAMPLE, sampleWorkspace } from "../../src/sandbox/index.js";
import { openStore } from "../../src/store/index.js";
import { catalogDriver, world } from "../support/server.js";
import { turns } from "./turn.support.js";

const history = ["slack_history", { channel: "C0FRONT" }];

/** Two workspaces with the same ids, on one server. */
async function two(before = () => {}) {
  const { sandbox, env, data } = await world();
  const beta = sandbox.addWorkspace(sampleWorkspace(BETA));
  beta.workspace.addMessage("C0FRONT", { user: "U0SAM", text: "Only in beta" });
  before({ data, sandbox });
  const warnings = [];
  const log = { decision() {}, toolCall() {}, slackCall() {}, error() {}, warn: (line) => warnings.push(line) };
  const service = await openService(
    readSettings({ ...env, READGATE_MORE_WORKSPACES: "BETA", BETA_SLACK_BOT_TOKEN: beta.botToken }),
    log,
  );
  const store = await openStore(env.READGATE_STORE);
  onTestFinished(() => Promise.all([service.close(), store.close()]));
  const drive = catalogDriver(service.callTool);
  const open = (request = {}) => drive.open({ scope: "workspace", origin: "direct", ...request });
  return { ...drive, open, data, sandbox, service, store, warnings };
}

test("a run reads its own workspace alone", async () => {
  const { open, service } = await two();
  const [first, beta] = [await open(), await open({ workspace: "T0BETA" })];
  expect((await first.read(...history)).text).not.toContain("Only in beta");
  expect((await beta.read(...history)).text).toContain("Only in beta");
  expect((await beta.resolve(SAMPLE.secret.link)).data.references).toEqual([]);
  await first.resolve(SAMPLE.secret.link);
  expect([(await first.publish("C0GENERAL")).allowed, (await beta.publish("C0GENERAL")).allowed]).toEqual([
    false,
    true,
  ]);
  await beta.close();
  expect([await service.authenticate(first.key), await service.authenticate(beta.key)]).toMatchObject([
    { value: { kind: "run" } },
    { value: { kind: "ended" } },
  ]);
  await expect(open({ workspace: "T0OTHER" })).rejects.toThrow(
    "workspace: this server serves no workspace with that id.",
  );
});

test("a task belongs to the workspace of its first run: in another it reads nothing and publishes nothing", async () => {
  const { open } = await two();
  const first = await open({ task: "t" });
  await first.resolve(SAMPLE.secret.link);
  const beta = await open({ task: "t", workspace: "T0BETA" });
  expect(await beta.read(...history)).toMatchObject({
    error: "refused",
    text: expect.stringContaining("another Slack workspace"),
  });
  const afresh = { allowed: false, advice: "new_task" };
  for (const destination of ["C0GENERAL", "direct"]) expect(await beta.publish(destination)).toEqual(afresh);
  expect(await beta.sources()).toMatchObject({ ...afresh, unchanged: false });
  expect(await (await open({ task: "t" })).sources()).toMatchObject({ allowed: true });
});

test.each([
  ["direct", true, undefined],
  ["direct", false, "refused"],
  ["internal", true, "refused"],
])(
  "a coding agent's session with origin %s and mayStraddle %s reads a second workspace: %s",
  async (origin, mayStraddle, error) => {
    const { service, call, store } = await two();
    const request = {
      requester: "U0DANA",
      origin,
      task: "s",
      scope: "workspace",
      destinations: [],
      originIsSource: true,
      ttlSeconds: 60,
      mayStraddle,
    };
    const open = async (workspace) => (await service.host("stdio").openRun({ ...request, workspace })).value;
    const [first, beta] = [await open("T0ACME"), await open("T0BETA")];
    expect((await call({ role: "agent", key: beta.key }, ...history)).error).toBe(error);
    expect([first.task, beta.task]).toEqual(["s", error ? "s" : "s@T0BETA"]);
    const live = (await store.runsOfTask("s", 9)).filter(({ expiresAtMs }) => expiresAtMs > Date.now());
    expect(live).toHaveLength(error ? 2 : 1);
  },
);

test("a turn, its memory and its share stay in their workspace", async () => {
  const { host, call } = await two();
  const { turn, share } = turns({ host, call });
  const inBeta = { workspace: "T0BETA" };
  const { memory } = await turn(inBeta);
  expect([(await turn({ memory })).history, (await turn({ memory, ...inBeta })).history]).toEqual(["drop", "keep"]);
  const answered = await turn({ text: "<#C0SECRET>", private_answers: true, ...inBeta });
  expect((await share({ ...answered, share: "rgs_forged.run_0" })).deliver).toBe("nowhere");
  expect((await share(answered)).deliver).toBe("origin");
});

test("each workspace has its own rules, switches and allowance", async () => {
  const { open, store, sandbox } = await two();
  const runs = [await open(), await open({ workspace: "T0BETA" })];
  const errors = async () => [(await runs[0].read(...history)).error, (await runs[1].read(...history)).error];
  const author = { by: "test", atMs: 0 };
  await store.applyRules("T0BETA", { ...DEFAULT_RULES, deny: ["C0FRONT"] }, 0, author);
  expect(await errors()).toEqual([undefined, "refused"]);
  await store.applyRules("T0BETA", DEFAULT_RULES, 1, author);
  await store.setSwitch({ kind: "disabled", workspace: "T0ACME" }, author);
  expect(await errors()).toEqual(["refused", undefined]);
  await store.clearSwitch({ kind: "disabled", workspace: "T0ACME" }, author);
  sandbox.inject({ method: "users.info", retryAfterSeconds: 30, times: 1 });
  expect(await errors()).toEqual(["retry_later", undefined]);
});

test("a token that dies leaves the other workspace working", async () => {
  const { open, data, sandbox, service } = await two();
  data.revokeToken(sandbox.botToken);
  expect((await (await open()).read(...history)).error).toBe("retry_later");
  expect((await (await open({ workspace: "T0BETA" })).read(...history)).error).toBeUndefined();
  expect((await service.health()).workspaces).toEqual([
    { id: "T0ACME", deadCredentials: ["bot"] },
    { id: "T0BETA", deadCredentials: [] },
  ]);
});

test("a token that is dead at start-up does too, and its runs never go to another workspace", async () => {
  const { open, warnings } = await two(({ data, sandbox }) => data.revokeToken(sandbox.botToken));
  expect(warnings).toEqual([expect.stringContaining("Slack rejected SLACK_BOT_TOKEN")]);
  await expect(open()).rejects.toThrow("Try again");
  expect((await (await open({ workspace: "T0BETA" })).read(...history)).text).toContain("Only in beta");
});
