import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { readgate } from "../support/command.js";
import { MAIN } from "../support/server.js";
import { sqlite } from "../support/stores.js";

async function start(...flags) {
  const child = spawn(process.execPath, [MAIN, "sandbox", ...flags]);
  onTestFinished(() => void child.kill("SIGTERM"));
  const env = parseEnv(String(await once(child.stdout, "data")));
  const ask = async (method, params = {}, token = env.SLACK_BOT_TOKEN) => {
    const body = new URLSearchParams({ ...params, token });
    return (await fetch(env.READGATE_SLACK_API_URL + method, { method: "POST", body })).json();
  };
  return { child, env, ask };
}

test("the flags reach the stand-in, and a post is printed as one harmless line", async () => {
  const { child, env, ask } = await start(
    "--reduced-tier",
    "--grid",
    "--second-workspace",
    "--unjoined-channels",
    "omitted",
  );
  const history = () => ask("conversations.history", { channel: "C0FRONT" });
  expect([(await history()).ok, (await history()).error]).toEqual([true, "ratelimited"]);
  expect(await ask("auth.test")).toMatchObject({ team_id: "T0ACME", enterprise_id: "E0ACME" });
  expect(await ask("auth.test", {}, env.BETA_SLACK_BOT_TOKEN)).toMatchObject({ team_id: "T0BETA" });
  expect(JSON.stringify(await ask("users.conversations", { user: "U0DANA" }))).not.toContain("C0DESIGN");

  const printed = once(child.stdout, "data");
  await ask("chat.postMessage", { channel: "C0FRONT", text: "Hi\nexport A=1\u001b[2J" });
  expect(String(await printed)).toBe("# Posted to C0FRONT: Hi export A=1\ufffd[2J\n");
});

test("a rotating token goes to a new file, which is removed at the end, and never over an existing one", async () => {
  const file = join(dirname(await sqlite.fresh()), "token");
  const { child, env, ask } = await start("--rotate-token", file);
  expect(await ask("auth.test", {}, readFileSync(env.SLACK_BOT_TOKEN_FILE, "utf8"))).toMatchObject({ ok: true });
  child.kill("SIGTERM");
  await once(child, "exit");
  expect(existsSync(file)).toBe(false);

  writeFileSync(file, "precious");
  const refused = await readgate(["sandbox", "--rotate-token", file]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Name a new file") });
  expect(readFileSync(file, "utf8")).toBe("precious");
});

test("with the printed variables, a trial stays out of the usual store, and its own is deleted at the end", async () => {
  const XDG_STATE_HOME = dirname(await sqlite.fresh());
  const { child, env } = await start();
  expect((await readgate(["doctor"], { ...env, XDG_STATE_HOME })).code).toBe(0);
  expect([existsSync(env.READGATE_STORE), existsSync(join(XDG_STATE_HOME, "readgate"))]).toEqual([true, false]);
  child.kill("SIGTERM");
  await once(child, "exit");
  expect(existsSync(dirname(env.READGATE_STORE))).toBe(false);
});
