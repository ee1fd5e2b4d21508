/** An outage is over once calls have worked for this long, so a service that fails every other call has one outage. */
const CALM_MS = 10_000;

export interface OutageReport {
  /** Called with the first failure, and with each later one that has a new cause. */
  failing(cause: object): void;
  /** `over` is false if the process exits while calls still fail. */
  ended(summary: { failures: number; seconds: number; over: boolean }): void;
}

/** Turns the failures of one service into a report when they begin, and a count when they end. */
export class Outage {
  #current?: { beganAtMs: number; failures: number; causes: Set<string>; workedAtMs?: number };
  #calm?: NodeJS.Timeout;

  constructor(private readonly report: OutageReport) {}

  failed(cause: object): void {
    if (!this.#current) process.once("exit", this.#end);
    this.#current ??= { beganAtMs: Date.now(), failures: 0, causes: new Set() };
    clearTimeout(this.#calm);
    this.#current.workedAtMs = undefined;
    this.#current.failures++;
    const key = JSON.stringify(cause);
    if (!this.#current.causes.has(key)) this.report.failing(cause);
    this.#current.causes.add(key);
  }

  worked(): void {
    if (!this.#current || this.#current.workedAtMs !== undefined) return;
    this.#current.workedAtMs = Date.now();
    this.#calm = setTimeout(this.#end, CALM_MS).unref();
  }

  readonly #end = (): void => {
    if (!this.#current) return;
    const { beganAtMs, failures, workedAtMs } = this.#current;
    this.#current = undefined;
    process.off("exit", this.#end);
    const seconds = Math.round(((workedAtMs ?? Date.now()) - beganAtMs) / 1000);
    this.report.ended({ failures, seconds, over: workedAtMs !== undefined });
  };
}
