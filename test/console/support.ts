import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { openInstallation } from "../../src/app/installation.js";
import { serveConsole } from "../../src/console/server.js";
import { inProcess, MAIN } from "../support/server.js";

/** The built command, and the links that it prints. */
export async function startCommand(args: string[], env: Record<string, string>) {
  const child = spawn(process.execPath, [MAIN, ...args], { env });
  const closed = once(child, "close").then(([code]) => code);
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function nextLink(): Promise<string> {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      if (line.value.includes("http://")) return line.value.trim();
    }
    throw new Error(`No link was printed. ${stderr}`);
  }
  const stop = () => child.kill("SIGTERM") && closed;
  return { link: await nextLink(), nextLink, child, stop, stderr: () => stderr };
}

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'" };
const decoded = (html: string) => html.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);

/** What a person reads on the page. */
const textOf = (html: string) =>
  decoded(
    html
      .replace(/<head>.*<\/head>/s, "")
      .replace(/<\/?(?:bdi|b|code|span|a|time)\b[^>]*>/g, "")
      .replace(/<[^>]*>/g, " "),
  ).replace(/\s+/g, " ");

/** Opens the link, and then browses as a browser would, with its cookie and its forms' token. */
export async function signIn(link: string) {
  const entered = await fetch(link, { redirect: "manual" });
  const setCookie = entered.headers.get("set-cookie");
  const cookie = setCookie.split(";")[0];
  async function request(url: string | URL, init: RequestInit = {}) {
    const response = await fetch(url, { ...init, headers: { cookie, ...init.headers } });
    const html = new TextDecoder("utf-8", { ignoreBOM: true }).decode(await response.arrayBuffer());
    return { status: response.status, headers: response.headers, url: response.url, html, text: textOf(html) };
  }
  const home = await request(new URL("./", link));
  const [, formToken] = /name="form_token" value="(.*?)"/.exec(home.html);
  const at = (page: string) => new URL(page, home.url).href;
  return {
    home,
    at,
    cookie,
    setCookie,
    formToken,
    get: (page: string, query = {}) => request(`${at(page)}?${new URLSearchParams(query)}`),
    post: (page: string, fields = {}, headers = {}) =>
      request(at(page), { method: "POST", headers, body: new URLSearchParams({ form_token: formToken, ...fields }) }),
  };
}

/** The console in this process, on a clock that `skip` moves on. A bug in it fails the test. */
export async function consoleOn(env: Record<string, string>) {
  const installation = openInstallation({ READGATE_LOG_LEVEL: "silent", ...env });
  const errors = [];
  let skippedMs = 0;
  const now = () => Date.now() + skippedMs;
  const onError = (_during, cause) => errors.push(cause);
  const server = await serveConsole({ installation, port: 0, by: "ana", now, onError });
  onTestFinished(async () => {
    await server.close();
    await installation.close();
    if (errors.length > 0) throw errors[0];
  });
  const skip = (ms: number) => {
    skippedMs += ms;
  };
  return { invite: server.invite, installation, skip, errors, ...(await signIn(server.invite())) };
}

/** A server on the sandbox, and a way to open a console on its store and token. */
export async function managed(options = {}) {
  const server = await inProcess(options);
  return { ...server, browse: (more = {}) => consoleOn({ ...server.env, ...more }) };
}

/** The hidden fields of the page's form, which a browser would send back. */
export const carriedBy = ({ html }) =>
  Object.fromEntries(
    [...html.matchAll(/type="hidden" name="(\w+)" value="(.*?)"/gs)].map(([, name, value]) => [name, decoded(value)]),
  );

/** A field's value and the problems beside it. */
export function fieldOf({ html }, name: string) {
  const [, value, text, notes] = new RegExp(
    `id="${name}" (?:[^>]*value="([^"]*)"[^>]*>|[^>]*>\\n(.*?)</textarea>)</div><div id="${name}-notes">(.*?)</div>`,
    "s",
  ).exec(html);
  return { value: decoded(value ?? text), problem: textOf(notes.replace(/<small>[^<]*<\/small>$/s, "")).trim() };
}

/** The query of each link to `page`. */
export const linksTo = ({ html }, page: string) =>
  [...html.matchAll(new RegExp(`href="${page}\\?([^"]*)"`, "g"))].map(([, query]) =>
    Object.fromEntries(new URLSearchParams(decoded(query))),
  );
