import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { SAMPLE, startSandbox } from "../../src/sandbox/index.js";

export interface Surface {
  tools: Record<string, { inputSchema: object; outputSchema?: object }>;
  /** One line for each thing that a program can rely on: a flag, a variable, a field with its type. */
  facts: string[];
}

const HOST_KEY = "host-key-0123456789abcdefghijklm";
const WHO = ["--requester", "U0DANA", "--origin", "D0DANA"];

/** A variable is known to be read when a wrong value is refused by its name. */
const VARIABLES = {
  serve: `SLACK_BOT_TOKEN READGATE_READ_ACCOUNT READGATE_SLACK_API_URL READGATE_LINK_HOSTS READGATE_STORE
    READGATE_CHANNEL_FACTS_SECONDS READGATE_IMAGES READGATE_RETENTION_DAYS READGATE_READS_PER_MINUTE
    READGATE_REFERENCES_PER_MINUTE READGATE_NAME_LOOKUPS_PER_MINUTE READGATE_LOG_LEVEL READGATE_HOST_KEY
    READGATE_ALLOWED_HOSTS READGATE_MAX_IN_FLIGHT READGATE_MAX_WAIT_SECONDS READGATE_MORE_WORKSPACES
    READGATE_TEAM_ID SLACK_BOT_TOKEN_FILE`,
  "call slack_emoji": "READGATE_URL",
};

/** Each path into a JSON value, with the type that stands there. */
export function fieldsOf(value: unknown, path = ""): string[] {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

/** The flags in a help text: whether each takes a value, and its choices and default. */
export function flagsOf(help: string): string[] {
  const entries = help.replace(/\n {4,}/g, " ").matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( <)?(.*)/gm);
  return [...entries].flatMap(([, short, long, value, text]) => {
    const choices = /\(choices: ("[^)]*)/.exec(text)?.[1].match(/(?<!default: )"[\w-]+"/g) ?? [];
    const usual = /default: ("[^"]*"|\d+)\)/.exec(text)?.[1];
    const forms = [value ? "takes a value" : "takes no value", ...choices, ...(usual ? [`defaults to ${usual}`] : [])];
    return [...(short ? [short] : []), ...forms.map((form) => `${long} ${form}`)];
  });
}

/** Learns the surface of the built package in `root` by using it, as a program would, against the sandbox. */
export async function observe(root: string): Promise<Surface> {
  const main = join(root, "dist/cli/main.js");
  const folder = mkdtempSync(join(tmpdir(), "readgate-surface-"));
  const sandbox = await startSandbox();
  const env = {
    SLACK_BOT_TOKEN: sandbox.botToken,
    READGATE_SLACK_API_URL: sandbox.apiUrl,
    READGATE_HOST_KEY: HOST_KEY,
    XDG_STATE_HOME: folder,
  };
  const facts: string[] = [];
  const children = [];
  const note = (subject: string, lines: string[]) => facts.push(...lines.map((line) => `${subject} ${line}`));

  const run = (args: string[], more = {}, input = "") =>
    new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const options = { env: { ...env, ...more }, timeout: 60_000 };
      const child = execFile(process.execPath, [main, ...args], options, (_error, stdout, stderr) =>
        resolve({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin.on("error", () => {}).end(input);
    });

  function start(args: string[], more = {}) {
    const child = spawn(process.execPath, [main, ...args], { env: { ...env, ...more } });
    children.push({ child, closed: once(child, "close") });
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const line = async () => (await lines.next()).value ?? "";
    async function rpc(method: string, params?: object) {
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
      return JSON.parse((await line()) || "{}").result;
    }
    return { line, rpc };
  }

  /** Given only what the release required, so that a newly required flag changes the exit code. */
  async function command(label: string, args = label.split(" "), more = {}, input = "") {
    const { code, stdout } = await run(args, more, input);
    const values = stdout.split("\n").filter((line) => /^\{.*\}$/.test(line));
    note(`readgate ${label}`, [`exits with ${code}`, ...values.flatMap((line) => fieldsOf(JSON.parse(line)))]);
    return stdout;
  }

  async function flags(path: string[]) {
    const { stdout: help } = await run([...path, "--help"]);
    note(["readgate", ...path].join(" "), flagsOf(help));
    const listed = help.split("Commands:")[1]?.split("\n\n")[0] ?? "";
    for (const [, name] of listed.matchAll(/^ {2}(?!help)(\w+)/gm)) await flags([...path, name]);
  }

  async function commands() {
    await command("--help");
    await flags([]);
    note("readgate console", (await start(["console"]).line()).includes("link") ? ["starts"] : []);
    await command("demo");
    await command("manifest --json");
    const { line } = start(["sandbox"]);
    for (let count = 0; count < 5; count++) note("readgate sandbox", (await line()).match(/^export \w+/) ?? []);
  }

  async function variables() {
    for (const [args, names] of Object.entries(VARIABLES)) {
      for (const name of names.split(/\s+/)) {
        const { stderr } = await run(args.split(" "), { [name]: "not a://value" });
        if (stderr.includes(name)) note("variable", [name]);
      }
    }
    if ((await command("doctor --json")).includes(folder)) note("variable", ["XDG_STATE_HOME"]);
    const own = start(["stdio", ...WHO, "--scope", "workspace"], { CLAUDE_CODE_SESSION_ID: "surface" });
    await own.rpc("tools/call", { name: "slack_emoji" });
    if ((await run(["audit", "--last", "1"])).stdout.includes("surface")) note("variable", ["CLAUDE_CODE_SESSION_ID"]);
  }

  async function routes() {
    const url = (await start(["serve", "--port", "0"]).line()).replace("Listening on ", "");
    async function request(route: string, label: string, key?: string, body?: object) {
      const [method, path] = route.split(" ");
      const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
      const accept = "application/json, text/event-stream";
      const response = await fetch(url + path, { method, headers: { ...headers, accept }, body: JSON.stringify(body) });
      const text = await response.text();
      const json = text.startsWith("{") ? JSON.parse(text) : undefined;
      const fields = json ? fieldsOf(json).filter((field) => !field.includes("Schema.")) : [];
      const metrics = text.match(/^# TYPE readgate_.*/gm) ?? [];
      note(`${route} (${label})`, [`answers ${response.status}`, ...fields, ...metrics]);
      return json;
    }
    const call = (tool: string, args: object, key = HOST_KEY, label = tool) =>
      request("POST /v1/tools", label, key, { tool, arguments: args });

    const { data } = await call("open_run", { requester: "U0DANA", origin: "D0DANA", task: "one" });
    const { run: id, key } = data;
    await call("resolve_references", {
      run: id,
      text: `${SAMPLE.thread.link} ${SAMPLE.design.link} ${SAMPLE.hr.link}`,
    });
    await call("resolve_references", { run: id, text: SAMPLE.file.link });
    await call("slack_file", { link: SAMPLE.file.link, file: SAMPLE.file.file }, key);
    await call("slack_thread", { link: SAMPLE.secret.link }, key, "out of scope");
    await call("check_publication", { run: id, destination: "D0DANA", text: "https://unknown.test" });
    await call("check_sources", { run: id });
    await call("check_links", { run: id, text: "https://unknown.test" });
    await call("check_publication", { run: id, destination: "external" }, HOST_KEY, "not allowed");
    await request("GET /v1/tools", "agent", key);
    await request("GET /v1/tools", "unknown key", "rgk_unknown");
    await request("POST /mcp", "tools/list", key, { jsonrpc: "2.0", id: 1, method: "tools/list" });
    await request("GET /healthz", "no key");
    await request("GET /metrics", "host", HOST_KEY);
    const agent = { READGATE_URL: url, READGATE_RUN_KEY: key };
    await command("call slack_thread", ["call", "slack_thread", JSON.stringify({ link: SAMPLE.thread.link })], agent);
    await command("call slack_emoji", undefined, agent);
    const bound = await start(["stdio"], agent).rpc("tools/call", { name: "slack_thread", arguments: {} });
    note("readgate stdio with READGATE_RUN_KEY", fieldsOf(bound));
    await call("close_run", { run: id });
    for (const [label, { link }] of Object.entries({ public: SAMPLE.general, private: SAMPLE.secret })) {
      const who = { requester: "U0DANA", origin: "C0GENERAL" };
      const turn = await call("begin_turn", { ...who, text: link, private_answers: true });
      const finished = await call("finish_turn", { run: turn.data?.run, text: "Done." }, HOST_KEY, `${label} turn`);
      if (finished.data?.share) await call("share_answer", { ...who, share: finished.data.share, text: "Done." });
    }
    return id;
  }

  async function signIn() {
    const settings = {
      READGATE_PUBLIC_URL: "http://localhost:8080",
      READGATE_SECRET: HOST_KEY,
      SLACK_CLIENT_ID: "1.2",
      SLACK_CLIENT_SECRET: "secret",
    };
    for (const name of [...Object.keys(settings), "READGATE_SIGN_IN_CLIENTS", "READGATE_PROXIES"]) {
      const { stderr } = await run(["serve"], {
        ...settings,
        [name]: name in settings && name !== "READGATE_PUBLIC_URL" ? "" : "not a://value",
      });
      if (stderr.includes(name)) note("variable", [name]);
    }
    const url = (await start(["serve", "--port", "0"], settings).line()).replace("Listening on ", "");
    for (const path of ["/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-authorization-server"]) {
      note(`GET ${path}`, fieldsOf(await (await fetch(url + path)).json()));
    }
    for (const path of ["/connect", "/slack/callback"])
      note(`GET ${path}`, [`answers ${(await fetch(url + path)).status}`]);
    for (const args of ["list", "remove U0SAM"]) await command(`signins ${args} --json`);
  }

  async function manager(runId: string) {
    const event = { hook_event_name: "UserPromptSubmit", session_id: "s", prompt: SAMPLE.thread.link };
    await command("hook", ["hook", ...WHO], {}, JSON.stringify(event));
    await command("explain --json (allowed)", ["explain", ...WHO, "--json", "C0FRONT"]);
    await command("explain --json (refused)", ["explain", ...WHO, "--destination", "C0FRONT", "--json", "C0SECRET"]);
    await command("audit --json");
    await command("audit --task one --json");
    await command("audit --summary --json");
    await command("revoke --run --json", ["revoke", "--run", runId, "--json"]);
    for (const name of ["revoke", "restore"]) await command(`${name} --requester U0SAM --json`);
    for (const name of ["disable", "enable"]) await command(`${name} --json`);
    const rules = join(folder, "rules.json");
    writeFileSync(rules, '{"deny": ["#frontend", "#nowhere"]}');
    for (const name of ["try", "apply"]) await command(`rules ${name} --json`, ["rules", name, rules, "--json"]);
    for (const args of ["show", "history", "restore 0"]) await command(`rules ${args} --json`);
    for (const args of ["add bot", "list", "remove bot"]) await command(`keys ${args} --json`);
    await command("audit --changes --json");
    await command("doctor --probe C0FRONT --json");
    sandbox.workspace.removeScope(sandbox.botToken, "pins:read");
    await command("doctor --json (a scope short)", ["doctor", "--json"]);
  }

  try {
    await commands();
    await variables();
    await manager(await routes());
    await signIn();
    note("export", Object.keys(await import(join(root, "dist/index.js"))));
    note("export of /sandbox", Object.keys(await import(join(root, "dist/sandbox/public.js"))));
    const { tools } = await start(["stdio", "--host"]).rpc("tools/list");
    return {
      tools: Object.fromEntries(
        tools.map(({ name, inputSchema, outputSchema }) => [name, { inputSchema, outputSchema }]),
      ),
      facts: [...new Set(facts)].sort(),
    };
  } finally {
    for (const { child } of children) child.kill("SIGKILL");
    await Promise.all([...children.map(({ closed }) => closed), sandbox.close()]);
    rmSync(folder, { recursive: true });
  }
}
