import { onTestFinished } from "vitest";
import type { StoredAuditEntry } from "../../src/domain/controls.js";
import type { Receipt, Run, Sighting } from "../../src/domain/run.js";
import type { CallRecord } from "../../src/domain/store.js";
import { openStore } from "../../src/store/index.js";

export const NOW = 1_800_000_000_000;
export const TASK = { workspace: "T1", task: "task" };
export const PUBLIC = { kind: "channel", private: false, shared: false } as const;

export const run = (fields: Partial<Run> = {}): Run => ({
  ...TASK,
  id: "run1",
  requester: "U1",
  origin: "C1",
  scope: "linked",
  destinations: ["internal"],
  originIsSource: true,
  openedAtMs: NOW,
  expiresAtMs: NOW + 3_600_000,
  ...fields,
});

export const receipt = (fields: Partial<Receipt> = {}): Receipt => ({
  id: "receipt1",
  run: "run1",
  atMs: NOW,
  source: "C2",
  traits: PUBLIC,
  kind: "thread",
  items: { "1700000000.000100": "ab" },
  ...fields,
});

/** A task has seen `source`, as its origin unless `fields` says otherwise. */
export const seen = (source: string, fields: Partial<Sighting> = {}): Sighting => ({
  source,
  seenAs: "origin",
  ...fields,
});

export const entry = (fields: Partial<StoredAuditEntry> = {}): StoredAuditEntry => ({
  workspace: "T1",
  atMs: NOW,
  run: "run1",
  task: "task",
  requester: "U1",
  tool: "slack_thread",
  destination: "C1",
  outcome: "allowed",
  rule: "public",
  messages: 1,
  durationMs: 1.5,
  ...fields,
});

export const call = (fields: Partial<CallRecord> = {}): CallRecord => ({
  markers: [],
  receipts: [],
  grants: [],
  urlHashes: [],
  audit: [],
  ...fields,
});

export async function open(...args: Parameters<typeof openStore>) {
  const store = await openStore(...args);
  onTestFinished(() => store.close());
  return store;
}

export async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list: T[] = [];
  for await (const item of items) list.push(item);
  return list;
}

/** Audit entries as they were given to the store, without the number that it adds. */
export const unnumbered = (entries) => entries.map(({ seq: _seq, ...given }) => given);

export const times = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));
