import { randomUUID } from "node:crypto";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { REFUSAL } from "../../src/domain/failure.js";
import { emptyWorkspace } from "../../src/sandbox/index.js";

const MESSAGES = 10;
const ANSWER_WITHIN_MS = 30_000;
const EVERYONE = "C0EVERYONE";

/** One client's requester. No one else can read their channel, so an answer that goes astray shows. */
export interface Person {
  user: string;
  channel: string;
  link: string;
  /** The thread's messages, in order. */
  said: string[];
}

export interface Tally {
  latenciesMs: number[];
  /** Answers that were not the expected one, and calls with no answer, by tool and cause. */
  wrong: Map<string, number>;
  lost: Map<string, number>;
}

interface Answer {
  text?: string;
  data?: Record<string, unknown>;
  error?: { code: string; message: string };
  result?: { content: { text: string }[]; _meta?: Record<string, unknown> };
}

export function populate(clients: number): { workspace: ReturnType<typeof emptyWorkspace>; people: Person[] } {
  const workspace = emptyWorkspace();
  const users = Array.from({ length: clients }, (_, n) => workspace.addUser({ id: `U1P${n}`, name: `Person ${n}` }));
  workspace.addChannel({ id: EVERYONE, name: "everyone", members: ["U0BOT"] });
  const people = users.map((user, n) => {
    const channel = workspace.addChannel({ id: `C1P${n}`, name: `own-${n}`, private: true, members: [user, "U0BOT"] });
    const said = Array.from({ length: MESSAGES }, (_, m) => `Note ${m} of person ${n} on the release plan.`);
    const parent = workspace.addMessage(channel, { user, text: said[0] });
    for (const text of said.slice(1)) workspace.addReply(channel, parent, { user, text });
    return { user, channel, link: workspace.permalink(channel, parent), said };
  });
  return { workspace, people };
}

const quotes = (text: string | undefined, said: string[]): boolean =>
  text?.match(/Note \d+ of person .*?\./g)?.join() === said.join();

interface Plan {
  url: string;
  hostKey: string;
  me: Person;
  neighbour: Person;
  untilMs: number;
}

/** Plays a host and its agent on one connection, request after request, and checks every answer. */
export async function runClient({ url, hostKey, me, neighbour, untilMs }: Plan, tally: Tally): Promise<void> {
  const agent = new Agent({ keepAlive: true });
  const note = (counts: Map<string, number>, what: string): void => void counts.set(what, (counts.get(what) ?? 0) + 1);

  const post = (path: string, key: string, body: object): Promise<Answer> =>
    new Promise((resolve, reject) => {
      const headers = {
        authorization: `Bearer ${key}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      };
      request(url + path, { method: "POST", agent, headers, timeout: ANSWER_WITHIN_MS }, (response) =>
        resolve(json(response) as Promise<Answer>),
      )
        .on("timeout", () => reject(new Error("no answer in time")))
        .on("error", reject)
        .end(JSON.stringify(body));
    });

  async function check(name: string, send: () => Promise<Answer>, right: (answer: Answer) => boolean): Promise<Answer> {
    const startedAtMs = performance.now();
    try {
      const answer = await send();
      tally.latenciesMs.push(performance.now() - startedAtMs);
      const cause = answer.error?.code ?? answer.result?._meta?.["readgate/error"] ?? "other content";
      if (!right(answer)) note(tally.wrong, `${name}: ${cause}`);
      return answer;
    } catch (error) {
      note(tally.lost, `${name}: ${(error as Error).message}`);
      return {};
    }
  }

  const call = (key: string, tool: string, args: object, right: (answer: Answer) => boolean): Promise<Answer> =>
    check(tool, () => post("/v1/tools", key, { tool, arguments: args }), right);

  while (performance.now() < untilMs) {
    const opening = { requester: me.user, origin: "direct", task: randomUUID(), scope: "workspace" };
    const { data } = await call(hostKey, "open_run", opening, ({ data }) => typeof data?.key === "string");
    if (!data) continue;
    const { run, key } = data as { run: string; key: string };
    const params = { name: "slack_history", arguments: { channel: me.channel } };
    await call(hostKey, "resolve_references", { run, text: me.link }, ({ text }) => quotes(text, me.said));
    await call(key, "slack_thread", { link: me.link }, ({ text }) => quotes(text, me.said));
    await check(
      "slack_history over MCP",
      () => post("/mcp", key, { jsonrpc: "2.0", id: 1, method: "tools/call", params }),
      ({ result }) => quotes(result?.content[0]?.text, me.said.slice(0, 1)),
    );
    await call(key, "slack_thread", { link: neighbour.link }, ({ error }) => error?.message === REFUSAL);
    for (const [destination, allowed] of Object.entries({ [EVERYONE]: false, direct: true })) {
      await call(hostKey, "check_publication", { run, destination }, ({ data }) => data?.allowed === allowed);
    }
    await call(hostKey, "close_run", { run }, ({ data }) => data?.closed === true);
  }
  agent.destroy();
}
