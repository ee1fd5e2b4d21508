import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Install } from "./install.js";
import type { Read, Request } from "./requests.js";

export const STEP_GAP_MS = 2000;
const GIVE_UP_MS = 150_000;

/** The fields that the benchmark reads of the bridge's JSON. */
interface Reply {
  text?: string;
  error?: { code: string; retry_after?: number };
  data?: {
    run?: string;
    key?: string;
    deliver?: string;
    retry_after?: number;
    references?: { status: string; retry_after?: number }[];
  };
}

export interface Step {
  tool: string;
  /** `later` came with `retry_after`. Every other failure is a `no`. */
  outcome: "worked" | "later" | "no";
  cause: string;
  tookMs: number;
  reply: Reply;
}

export interface Served {
  link: Step;
  reads: Step[];
  publication: Step;
}

/** Plays a host that never retries, and its agents, over the HTTP bridge. */
export class Host {
  #calls = 0;

  constructor(private readonly install: Install) {}

  async #post(bearer: string, tool: string, args: object): Promise<Reply> {
    const { urls } = this.install;
    try {
      const response = await fetch(`${urls[this.#calls++ % urls.length]}/v1/tools`, {
        method: "POST",
        headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
        body: JSON.stringify({ tool, arguments: args }),
        signal: AbortSignal.timeout(GIVE_UP_MS),
      });
      return (await response.json()) as Reply;
    } catch (error) {
      return { error: { code: `no reply (${error})` } };
    }
  }

  async #step(bearer: string, { tool, args }: Read, worked: (reply: Reply) => boolean): Promise<Step> {
    const startedAtMs = performance.now();
    const reply = await this.#post(bearer, tool, args);
    const { error, data } = reply;
    const retryAfter = error?.retry_after ?? data?.retry_after ?? data?.references?.[0]?.retry_after;
    const outcome = worked(reply) ? "worked" : retryAfter === undefined ? "no" : "later";
    const cause = error?.code ?? data?.references?.[0]?.status ?? "refused";
    return { tool, outcome, cause, tookMs: performance.now() - startedAtMs, reply };
  }

  async openRun(requester: string, origin: string): Promise<{ run: string; key: string }> {
    const args = { requester, origin, task: randomUUID(), scope: "workspace", ttl_seconds: 86_400 };
    const { run = "", key = "" } = (await this.#post(this.install.hostKey, "open_run", args)).data ?? {};
    // Without a run, each step fails and is counted as a no.
    return { run, key };
  }

  read(key: string, read: Read): Promise<Step> {
    return this.#step(key, read, ({ text }) => text !== undefined);
  }

  /** One turn. Once it has begun it goes through every step, even after one has failed, as a model does. */
  async serve({ requester, origin, link: url, words, reads: planned }: Request): Promise<Served> {
    const { hostKey } = this.install;
    const args = {
      requester,
      origin,
      text: `What was decided in <${url}>?`,
      scope: "workspace",
      private_answers: true,
    };
    const link = await this.#step(
      hostKey,
      { tool: "begin_turn", args },
      ({ data, text = "" }) => data?.references?.[0]?.status === "quoted" && text.includes(words),
    );
    const { run, key } = link.reply.data ?? {};
    if (!run || !key) return { link, reads: [], publication: link };
    const reads: Step[] = [];
    for (const read of planned) {
      await sleep(STEP_GAP_MS);
      reads.push(await this.read(key, read));
    }
    await sleep(STEP_GAP_MS);
    const publication = await this.#step(
      hostKey,
      { tool: "finish_turn", args: { run, text: "They agreed to ship on Monday." } },
      ({ data }) => data?.deliver === "origin" || data?.deliver === "requester",
    );
    return { link, reads, publication };
  }
}
