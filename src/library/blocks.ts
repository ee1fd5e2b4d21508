// The text is kept under a symbol, so that it is left out when a block is logged or stored as JSON by mistake.
const TEXT = Symbol("text");

/** A quoted thread, or the refusal of one. It is neither a string nor a message: only `userTurn` opens it. */
export interface QuotedBlock {
  readonly [TEXT]: () => string;
}

export const quotedBlock = (text: string): QuotedBlock => ({ [TEXT]: () => text });

interface UserTurn<PartType> {
  role: "user";
  content: { type: PartType; text: string }[];
}

/**
 * The requester's words and then each block, as one user message in the shape that most model APIs take. For
 * `@openai/agents` and OpenAI's Responses API, add `"input_text"`.
 *
 * @example
 * const { blocks } = await run.resolveReferences(text);
 * const messages = [...history, userTurn(text, blocks)];
 */
export function userTurn(text: string, blocks: readonly QuotedBlock[], type: "input_text"): UserTurn<"input_text">;
export function userTurn(text: string, blocks: readonly QuotedBlock[]): UserTurn<"text">;
export function userTurn(text: string, blocks: readonly QuotedBlock[], type = "text"): UserTurn<string> {
  const texts = [text, ...blocks.map((block) => block[TEXT]())];
  return { role: "user", content: texts.map((text) => ({ type, text })) };
}
