import type { Raw } from "./workspace/seeds.js";

/** One request, as it arrived. A file download has the method `download` and the parameter `file`. */
export interface Call {
  method: string;
  /** Without the token. */
  params: Record<string, string>;
  token?: string;
  /** The id of the user that the token belongs to. */
  identity?: string;
  /** On the `performance.now()` clock. */
  atMs: number;
  /** Set when the rate limits answered it with a 429. */
  retryAfterSeconds?: number;
}

/** What to do to matching calls. The effects combine, in the order listed here. */
export interface InjectedFault {
  /** Every method, when absent. */
  method?: string;
  params?: Record<string, string | number | boolean>;
  identity?: string;
  /** Lets this many matching calls through first. */
  skip?: number;
  /** How many calls it applies to. All, when absent. */
  times?: number;

  /** Runs, and is awaited, before the answer is made. */
  before?: (call: Call) => unknown;
  delayMs?: number;
  /** Never answers. */
  hang?: boolean;
  /** Drops the connection. */
  reset?: boolean;
  /** Answers 429 with this Retry-After. */
  retryAfterSeconds?: number;
  /** Answers with this HTTP status and no JSON. */
  status?: number;
  /** Answers `ok: false` with this code. */
  error?: string;
  /** Changes a copy of a method's JSON answer in place, or returns another. A string is sent as it is. */
  rewrite?: (body: Raw, call: Call) => unknown;
  /** Fields to leave out of the answer, as paths such as `channel.is_private`. */
  drop?: string | string[];
  /** Response headers to set. `undefined` removes one. */
  headers?: Record<string, string | undefined>;
  /** Runs, and is awaited, after the answer is made and before it is sent. */
  after?: (call: Call) => unknown;
}

function matches({ method, identity, params = {} }: InjectedFault, call: Call): boolean {
  return (
    (method === undefined || method === call.method) &&
    (identity === undefined || identity === call.identity) &&
    Object.entries(params).every(([name, value]) => call.params[name] === String(value))
  );
}

/** The waiting faults. A call takes the oldest one that matches it. */
export class Faults {
  readonly #waiting = new Set<{ fault: InjectedFault; seen: number }>();

  add(fault: InjectedFault): () => void {
    const entry = { fault, seen: 0 };
    this.#waiting.add(entry);
    return () => void this.#waiting.delete(entry);
  }

  clear(): void {
    this.#waiting.clear();
  }

  take(call: Call): InjectedFault {
    for (const entry of this.#waiting) {
      if (!matches(entry.fault, call)) continue;
      const { skip = 0, times = Number.POSITIVE_INFINITY } = entry.fault;
      entry.seen++;
      if (entry.seen >= skip + times) this.#waiting.delete(entry);
      if (entry.seen > skip && entry.seen <= skip + times) return entry.fault;
    }
    return {};
  }
}

function dropField(value: unknown, [name = "", ...rest]: string[]): void {
  if (typeof value !== "object" || value === null || !Object.hasOwn(value, name)) return;
  if (rest.length === 0) Reflect.deleteProperty(value, name);
  else dropField(Reflect.get(value, name), rest);
}

/** The JSON text to send, after the fault's `rewrite` and `drop`. */
export function rewritten(json: string, { rewrite, drop = [] }: InjectedFault, call: Call): string {
  const paths = [drop].flat();
  if (!rewrite && paths.length === 0) return json;
  const copy: Raw = JSON.parse(json);
  const returned = rewrite?.(copy, call);
  if (typeof returned === "string") return returned;
  // `(body) => delete body.user` returns true, and means the copy.
  const body = typeof returned === "object" ? returned : copy;
  for (const path of paths) dropField(body, path.split("."));
  return JSON.stringify(body);
}
