// Models and their hosts do not send arguments as the schema says. This step undoes what is harmless, and the strict
// schema then judges the rest.
import type * as z from "zod";

/** What n8n and Gemini CLI add to a model's arguments. */
const HOST_KEYS: ReadonlySet<string> = new Set(["toolCallId", "sessionId", "action", "chatInput", "wait_for_previous"]);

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
  if (type === "number") return NUMBER.test(value.trim()) ? Number(value) : value;
  return type === "boolean" ? (FLAGS.get(value.trim().toLowerCase()) ?? value) : value;
}

/** `args` with blanks unset, plain conversions made, and hosts' own keys gone. Any other unknown key stays. */
export function normaliseArguments({ shape }: z.ZodObject, args: unknown): unknown {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  const entries = Object.entries(args).flatMap(([key, given]) => {
    const field: z.core.$ZodType | undefined = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (!field) return HOST_KEYS.has(key) ? [] : [[key, given]];
    const value = converted(given, typeOf(field));
    const isEmpty = isBlank(value) || value === 0 || (Array.isArray(value) && value.length === 0);
    // A required argument keeps an empty value, so that the tool says what it expects there.
    return value === null || (isEmpty && field._zod.optin !== undefined) ? [] : [[key, value]];
  });
  return Object.fromEntries(entries);
}
