// Models and their hosts do not send arguments as the schema says. This step undoes what is harmless, and the strict
// schema then judges the rest.
import type * as z from "zod";

/** What n8n and Gemini CLI add to a model's arguments. */
const HOST_KEYS: ReadonlySet<string> = new Set(["toolCallId", "sessionId", "action", "chatInput", "wait_for_previous"]);

/** For each of our arguments, the names that Slack's API and other Slack tools give it. */
const OTHER_NAMES: Readonly<Record<string, string[]>> = {
  channel: ["channel_id", "channelId", "channel_name", "conversation_id"],
  channels: ["channel", "channel_id", "channel_ids", "channel_name", "in"],
  ts: ["message_ts", "timestamp", "thread_ts", "threadTs"],
  link: ["url", "permalink"],
  file: ["file_id"],
  user: ["user_id", "name"],
  author: ["from", "user", "user_id"],
  query: ["q", "search_query", "text"],
  oldest: ["after", "since"],
  latest: ["before", "until"],
  limit: ["count", "max_results"],
};

/** Slack's words, and other likely ones, for the choices of `sort` and `count_by`. */
const OTHER_CHOICES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    score: "best",
    relevance: "best",
    timestamp: "newest",
    desc: "newest",
    asc: "oldest",
    user: "author",
    date: "day",
  }),
);

/** A ts as it stands in a link. */
const LINKED_TS = /^p?(\d{10})(\d{6})$/;
const TS_KEYS = ["ts", "around", "oldest", "latest"];

const FLAGS: ReadonlyMap<string, boolean> = new Map(Object.entries({ true: true, false: false }));
const NUMBER = /^-?\d{1,15}(?:\.\d{1,15})?$/;

const isBlank = (value: unknown): boolean => value === null || (typeof value === "string" && value.trim() === "");

function typeOf({ _zod: { def } }: z.core.$ZodType): string {
  if ("out" in def) return typeOf(def.out as z.core.$ZodType);
  return "innerType" in def ? typeOf(def.innerType as z.core.$ZodType) : def.type;
}

/** JSON, or items with commas between them. What is neither is left for the schema to name. */
function listOf(text: string): unknown {
  if (!text.startsWith("[")) return text.split(",").map((item) => item.trim());
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function converted(value: unknown, type: string): unknown {
  // Six places restore a ts that was sent as a number: a double holds it exactly enough, but drops its last zeros.
  if (type === "string" && typeof value === "number") return value > 1e9 && value % 1 ? value.toFixed(6) : `${value}`;
  if (type === "array") {
    const items = typeof value === "string" ? listOf(value.trim()) : value;
    return Array.isArray(items) ? items.filter((item) => !isBlank(item)) : items;
  }
  if (typeof value !== "string") return value;
  if (type === "enum") return OTHER_CHOICES.get(value.trim().toLowerCase()) ?? value.trim().toLowerCase();
  if (type === "number") return NUMBER.test(value.trim()) ? Number(value) : value;
  return type === "boolean" ? (FLAGS.get(value.trim().toLowerCase()) ?? value) : value;
}

/** `args` under our own names. Where two names disagree, the foreign one stays for the schema to refuse. */
function renamed(shape: z.ZodRawShape, args: object): [string, unknown][] {
  const entries = new Map<string, unknown>(Object.entries(args));
  for (const [ours, others] of Object.entries(OTHER_NAMES).filter(([name]) => Object.hasOwn(shape, name))) {
    for (const other of others.filter((name) => entries.has(name) && !Object.hasOwn(shape, name))) {
      const value = entries.get(other);
      if (isBlank(entries.get(ours) ?? null)) entries.set(ours, value);
      // A `thread_ts` beside a reply's own ts is dropped, since the reply leads to its thread.
      if (isBlank(value) || value === entries.get(ours) || other === "thread_ts") entries.delete(other);
    }
  }
  return [...entries];
}

/** `args` under our names, with blanks unset, plain conversions made, and hosts' own keys gone. Other unknown keys stay. */
export function normaliseArguments({ shape }: z.ZodObject, args: unknown): unknown {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  const entries = renamed(shape, args).flatMap(([key, given]) => {
    const field: z.core.$ZodType | undefined = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (!field) return HOST_KEYS.has(key) ? [] : [[key, given]];
    const plain = converted(given, typeOf(field));
    const value = TS_KEYS.includes(key) && typeof plain === "string" ? plain.replace(LINKED_TS, "$1.$2") : plain;
    const isEmpty = isBlank(value) || value === 0 || (Array.isArray(value) && value.length === 0);
    // A required argument keeps an empty value, so that the tool says what it expects there.
    return value === null || (isEmpty && field._zod.optin !== undefined) ? [] : [[key, value]];
  });
  return Object.fromEntries(entries);
}
