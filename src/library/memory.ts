// A conversation's history, together with the server's string that says what it has seen.
import * as z from "zod";
import { ReadgateError } from "./error.js";
import type { Memory } from "./turn-types.js";

/** About 50,000 tokens. */
export const DEFAULT_HISTORY_CHARACTERS = 200_000;

const Stored = z.object({ seen: z.string().max(1_000).optional(), turns: z.array(z.array(z.unknown())) });

export type KeptHistory = z.infer<typeof Stored>;

const copyOf = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

/**
 * A copy of the history in a memory, or in its JSON. No memory, and a history without its string, count as empty.
 * Anything else is refused, or a host that passed the wrong value would forget every turn and never learn why.
 */
export function historyIn(memory: unknown): KeptHistory {
  try {
    const history = Stored.nullish().parse(typeof memory === "string" ? JSON.parse(memory || "null") : memory);
    return history?.seen === undefined ? { turns: [] } : copyOf(history);
  } catch {
    throw new ReadgateError(
      "invalid_arguments",
      "memory: expected an earlier outcome's `memory`, or its JSON. Leave it out to start afresh.",
    );
  }
}

/** The type hides the fields, because a host that replaced the history alone would defeat the check. */
export const toMemory = (history: KeptHistory): Memory => history as unknown as Memory;

/**
 * Adds a turn, and drops the oldest turns until the history fits. `forms` are the new turn, fullest first: the first that
 * fits is kept. Turns are dropped whole, so that no tool result loses its call.
 */
export function withTurn(earlier: unknown[][], forms: unknown[][], maxCharacters: number): unknown[][] {
  const sizeOf = (turn: unknown[]): number => JSON.stringify(turn).length;
  const newest = forms.find((turn) => sizeOf(turn) <= maxCharacters);
  const turns = newest ? [...earlier, copyOf(newest)] : earlier;
  let room = maxCharacters;
  const lastDropped = turns.findLastIndex((turn) => {
    room -= sizeOf(turn);
    return room < 0;
  });
  return turns.slice(lastDropped + 1);
}
