// `gate.answer` and `gate.share`: a whole turn on `begin_turn`, `finish_turn` and `share_answer`.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { CallTool } from "../catalog/catalog.js";
import { privateMessages } from "../markdown/slack-messages.js";
import { quotedBlock, userTurn } from "./blocks.js";
import { callHost, toArguments, toolsOf } from "./calls.js";
import { ReadgateError } from "./error.js";
import { DEFAULT_HISTORY_CHARACTERS, historyIn, toMemory, withTurn } from "./memory.js";
import type { AnswerOptions, AskModel, ModelTurn, Outcome, ShareOptions, ShareOutcome } from "./turn-types.js";

const DEFAULT_PATIENCE_SECONDS = 60;
const BUSY = "I can't reach Slack right now. Please try again in a minute.";
const NO_ANSWER = "I came up with no answer. Please ask again.";

interface Begun {
  run: string;
  key: string;
  history: "keep" | "drop";
  private: boolean;
  instructions: string;
}

type Finished = Omit<Outcome, "memory" | "history"> & { memory?: string };

/** Calls a host tool, and again after each wait that it asks for. Gives the next wait if that would pass the limit. */
async function patiently<Data extends object>(
  call: () => Promise<{ data: Data; parts: string[] }>,
  patienceSeconds: number,
): Promise<{ data: Data; parts: string[] } | number> {
  const endMs = Date.now() + patienceSeconds * 1000;
  for (;;) {
    const result = await call().catch((error) => {
      if (error instanceof ReadgateError && error.retryAfterSeconds !== undefined) return error.retryAfterSeconds;
      throw error;
    });
    const asked = typeof result === "number" ? result : (result.data as Partial<Finished>).retryAfterSeconds;
    if (asked === undefined) return result;
    const seconds = Math.max(asked, 1);
    if (Date.now() + seconds * 1000 > endMs) return seconds;
    await sleep(seconds * 1000);
  }
}

const later = (retryAfterSeconds: number): ShareOutcome => ({
  deliver: "later",
  messages: [],
  privateMessages: privateMessages(BUSY),
  retryAfterSeconds,
});

function requireAmounts(amounts: Record<string, unknown>): void {
  for (const [name, amount] of Object.entries(amounts)) {
    if (typeof amount !== "number" || !(amount >= 0))
      throw new ReadgateError("invalid_arguments", `${name}: expected a number, 0 or more.`);
  }
}

/** The model's text, and the messages that it added. It may hand those back alone, or behind the ones that it was given. */
async function replyOf<Message>(
  askModel: AskModel<Message>,
  turn: ModelTurn<Message>,
): Promise<{ text: string; added?: unknown[] }> {
  const question = structuredClone(turn.messages.at(-1));
  const reply = await askModel(turn);
  if (typeof reply === "string") return { text: reply };
  if (typeof reply?.text !== "string" || !Array.isArray(reply.messages ?? [])) {
    throw new ReadgateError("invalid_arguments", "The model's function must return its text, or { text, messages }.");
  }
  const asked = reply.messages?.findLastIndex((message) => isDeepStrictEqual(message, question)) ?? -1;
  return { text: reply.text, added: reply.messages?.slice(asked + 1) };
}

export async function answer<Message>(
  callTool: CallTool,
  options: AnswerOptions,
  askModel: AskModel<Message>,
): Promise<Outcome> {
  const {
    memory,
    maxHistoryCharacters = DEFAULT_HISTORY_CHARACTERS,
    patienceSeconds = DEFAULT_PATIENCE_SECONDS,
    ...request
  } = options;
  requireAmounts({ maxHistoryCharacters, patienceSeconds });
  const before = historyIn(memory);
  const args = { ...toArguments(request), memory: before.seen, private_answers: true };
  const begun = await patiently(() => callHost<Begun>(callTool, "begin_turn", args), patienceSeconds);
  if (typeof begun === "number") return { ...later(begun), history: "keep", memory: toMemory(before) };

  const { run, key, history, instructions, private: isPrivate } = begun.data;
  const earlier = history === "keep" ? before.turns : [];
  const question = userTurn(request.text, begun.parts.map(quotedBlock));
  const messages = structuredClone([...earlier.flat(), question]) as ModelTurn<Message>["messages"];
  try {
    const { text, added } = await replyOf(askModel, {
      system: instructions,
      messages,
      private: isPrivate,
      ...toolsOf(callTool, key),
    });
    const finished = await patiently(() => callHost<Finished>(callTool, "finish_turn", { run, text }), patienceSeconds);
    const { memory: seen, ...outcome }: Finished = typeof finished === "number" ? later(finished) : finished.data;
    if (!outcome.messages.length && !outcome.privateMessages.length)
      outcome.privateMessages = privateMessages(NO_ANSWER);
    if (outcome.deliver !== "origin") return { ...outcome, history, memory: toMemory(before) };

    // Model APIs refuse a history that holds an empty message.
    const said = outcome.text?.trim() ? [{ role: "assistant", content: outcome.text }] : [];
    const forms = [
      [question, ...(added?.length ? added : said)],
      [question, ...said],
      [userTurn(request.text, []), ...said],
    ];
    return { ...outcome, history, memory: toMemory({ seen, turns: withTurn(earlier, forms, maxHistoryCharacters) }) };
  } catch (error) {
    // The run's key must stop working. The first error is the one to report, and the run expires in any case.
    await callTool({ role: "host" }, "close_run", { run });
    throw error;
  }
}

export async function share(callTool: CallTool, options: ShareOptions): Promise<ShareOutcome> {
  const { patienceSeconds = DEFAULT_PATIENCE_SECONDS, ...request } = options;
  requireAmounts({ patienceSeconds });
  const shared = await patiently(() => callHost<ShareOutcome>(callTool, "share_answer", request), patienceSeconds);
  return typeof shared === "number" ? later(shared) : shared.data;
}
