import { LRUCache } from "lru-cache";
import { type Fetched, fail } from "../../domain/result.js";
import type { Run } from "../../domain/run.js";
import type { CleanContent } from "../../quote/file/clean.js";

/** Seven logs of the largest size. */
const MAX_BYTES = 150_000_000;
const ENTRY_BYTES = 1_000;
/** Each holds a whole download until it has been parsed. */
const MAX_LOADING = 8;
const BUSY_RETRY_SECONDS = 5;

export type ParsedFile = Fetched<{ digest: string; content: CleanContent }>;

function sizeOf(parsed: ParsedFile): number {
  const content = parsed.ok ? parsed.value.content : undefined;
  if (content?.kind === "text") return ENTRY_BYTES + content.text.byteLength;
  return ENTRY_BYTES + (content?.kind === "image" ? content.bytes.length : 0);
}

/** The files that live runs have read. It grants nothing: ask it only once the policy has allowed the read. */
export class FileCache {
  readonly #parsed: LRUCache<string, ParsedFile>;
  readonly #loading = new Map<string, Promise<ParsedFile>>();
  /** Keys that were forgotten while they were loading. */
  readonly #unwanted = new Set<string>();

  constructor(
    private readonly now: () => number,
    maxBytes = MAX_BYTES,
  ) {
    this.#parsed = new LRUCache({ maxSize: maxBytes, sizeCalculation: sizeOf, ttlAutopurge: true });
  }

  /** Loads the file once for the run. `name` must change with whatever changes the result. */
  async get(run: Run, name: string, load: () => Promise<ParsedFile>): Promise<ParsedFile> {
    const key = `${run.id} ${name}`;
    const known = this.#parsed.get(key) ?? this.#loading.get(key);
    if (known) return known;
    if (this.#loading.size >= MAX_LOADING) return fail({ kind: "rate_limited", retryAfterSeconds: BUSY_RETRY_SECONDS });
    const loading = load();
    this.#loading.set(key, loading);
    try {
      const parsed = await loading;
      const ttl = Math.floor(run.expiresAtMs - this.now());
      // That a file is broken is kept too, since finding it out can take a worker's whole time limit.
      const isLasting = parsed.ok || parsed.error.kind === "unreadable";
      if (isLasting && ttl > 0 && !this.#unwanted.has(key)) this.#parsed.set(key, parsed, { ttl });
      return parsed;
    } finally {
      this.#loading.delete(key);
      this.#unwanted.delete(key);
    }
  }

  /** For a run that ends before its time. */
  forget(run: string): void {
    const isOfRun = (key: string): boolean => key.startsWith(`${run} `);
    for (const key of [...this.#parsed.keys()].filter(isOfRun)) this.#parsed.delete(key);
    for (const key of [...this.#loading.keys()].filter(isOfRun)) this.#unwanted.add(key);
  }
}
