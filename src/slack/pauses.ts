import type { Observer } from "../domain/observer.js";
import type { Pauses } from "../domain/store.js";
import type { Method } from "./api.js";

const REREAD_MS = 1_000;
/** A slow store must not use up a lookup's deadline. This process's own pauses hold without it. */
const STORE_WAIT_MS = 250;

export interface PauseOptions {
  /** Without it, pauses bind this process alone. */
  pauses?: Pauses;
  observer: Pick<Observer, "error">;
  now(): number;
}

/** The methods that Slack has told us to leave alone. Its buckets are per app, so they bind both credentials. */
export class PausedMethods {
  readonly #options: PauseOptions;
  readonly #untilMs = new Map<string, number>();
  #workspace: string | undefined;
  #read: { atMs: number; done: Promise<void> } | undefined;

  constructor(options: PauseOptions) {
    this.#options = options;
  }

  /** The store files pauses by workspace, which is unknown until the bot's token has been checked. */
  shareAs(workspace: string): void {
    this.#workspace = workspace;
  }

  /** 0 when the method may be called. */
  async waitSeconds(method: Method): Promise<number> {
    const nowMs = this.#options.now();
    if (this.#workspace && (!this.#read || Math.abs(nowMs - this.#read.atMs) >= REREAD_MS)) {
      const done = this.#withStore(async (pauses, workspace) => {
        for (const [paused, untilMs] of await pauses.pauses(workspace, nowMs)) this.#extend(paused, untilMs);
      });
      this.#read = { atMs: nowMs, done };
    }
    await this.#read?.done;
    return Math.max(0, Math.ceil(((this.#untilMs.get(method) ?? 0) - this.#options.now()) / 1000));
  }

  async pause(method: Method, seconds: number): Promise<void> {
    const untilMs = this.#options.now() + seconds * 1000;
    this.#extend(method, untilMs);
    await this.#withStore((pauses, workspace) => pauses.pause(workspace, method, untilMs));
  }

  #extend(method: string, untilMs: number): void {
    this.#untilMs.set(method, Math.max(untilMs, this.#untilMs.get(method) ?? 0));
  }

  async #withStore(use: (pauses: Pauses, workspace: string) => Promise<void>): Promise<void> {
    const { pauses, observer } = this.#options;
    const workspace = this.#workspace;
    if (!pauses || !workspace) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, STORE_WAIT_MS);
      Promise.resolve()
        .then(() => use(pauses, workspace))
        .catch((cause) => observer.error("sharing rate-limit pauses", cause))
        .finally(() => {
          clearTimeout(timer);
          resolve();
        });
    });
  }
}
