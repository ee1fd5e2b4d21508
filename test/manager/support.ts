import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { readSettings } from "../../src/app/settings.js";
import { openCatalog } from "../../src/catalog/catalog.js";
import { createGate } from "../../src/gate/gate.js";
import { connectSlack } from "../../src/slack/connect.js";
import { openStore } from "../../src/store/index.js";
import { readgate } from "../support/command.js";
import { catalogDriver, world } from "../support/server.js";
import { sqlite } from "../support/stores.js";

/** Like `inProcess`, with the gate, its store and a clock that `skip` moves on. */
export async function directGate({ personalToken, ...options } = {}) {
  const setting = await world(options);
  const settings = readSettings(setting.env);
  const decisions = [];
  const errors = [];
  const observer = {
    decision: (entry) => decisions.push(entry),
    error: (_during, cause) => errors.push(cause),
    toolCall() {},
    slackCall() {},
  };
  let skippedMs = 0;
  const now = () => Date.now() + skippedMs;
  const store = await openStore(settings.store);
  const slack = await connectSlack({ ...settings.slack, accounts: store, observer, now });
  onTestFinished(async () => {
    await slack.close();
    await store.close();
    if (errors.length > 0) throw errors[0];
  });
  const gate = createGate({
    workspace: slack.workspace,
    personalToken,
    store,
    observer,
    quotas: settings.quotas,
    now,
  });
  setting.sandbox.calls.length = 0;
  const skip = (ms) => {
    skippedMs += ms;
  };
  return { ...setting, ...catalogDriver(openCatalog(gate, observer)), gate, store, decisions, skip };
}

/** Runs the built command with the store's address alone: no Slack token. */
export const onStore = ({ READGATE_STORE }, ...args) => readgate(args, { READGATE_STORE });

export const jsonLines = ({ stdout }) =>
  stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export async function rulesFile(rules) {
  const file = join(dirname(await sqlite.fresh()), "rules.json");
  await writeFile(file, JSON.stringify(rules, null, 2));
  return file;
}
