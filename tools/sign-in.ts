// A server with sign-in, and a person who signs in to it, for the benchmark and the check with real clients.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Sandbox } from "../src/sandbox/index.js";
import { SANDBOX_APP } from "../src/sandbox/oauth.js";
import { MAIN } from "./bench/readgate.js";

export async function serveWithSignIn(sandbox: Sandbox, store: string, settings: Record<string, string>) {
  const env = {
    ...SANDBOX_APP,
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_STORE: store,
    READGATE_SECRET: randomBytes(32).toString("hex"),
    ...settings,
  };
  const child = spawn(process.execPath, [MAIN, "serve", "--port", "0"], { env, stdio: ["ignore", "pipe", "inherit"] });
  process.once("exit", () => child.kill());
  const closed = once(child, "close");
  const url = /http:\S+/.exec(String(await Promise.race([once(child.stdout, "data"), closed])))?.[0];
  if (!url) throw new Error("readgate serve did not start.");
  return { url, pid: child.pid, stop: () => child.kill() && closed };
}

/** Agrees on our consent page, and picks `person` on the sandbox's. Returns the client's redirect, with its code. */
export async function throughConsent(address: string, person: string, send: typeof fetch = fetch): Promise<string> {
  const cookies = new Map<string, string>();
  let [url, form]: [string, Record<string, string>?] = [address];
  while (!URL.parse(url)?.searchParams.has("iss")) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const post = form && { method: "POST", body: new URLSearchParams(form) };
    const answer = await send(url, { headers, redirect: "manual", ...post });
    for (const line of answer.headers.getSetCookie()) cookies.set(line.replace(/=.*/, ""), line.replace(/;.*/, ""));
    const [page, next] = [await answer.text(), answer.headers.get("location")];
    if (!next && (form || !answer.ok)) throw new Error(`The sign-in stopped at ${url}: ${/<h1>(.*)/.exec(page)?.[1]}`);
    const form_token = /name="form_token" value="([^"]*)"/.exec(page)?.[1];
    [url, form] = next ? [new URL(next, url).href] : [url, form_token ? { form_token, decision: "allow" } : { person }];
  }
  return url;
}
