// The public types of the gate, and of its `answer` and `share`.
import type { PrivateSlackMessage, SlackMessage } from "../domain/slack-message.js";
import type { Run, RunOptions, Tools } from "./types.js";

/** Here and on a `Run`, a call that gets no answer rejects with a `ReadgateError`. */
export interface Readgate {
  /**
   * Answers one request: checks the history, quotes the linked threads, asks your model, and says who may see its answer.
   * If the model has a tool of its own that can write anywhere, name those places in `destinations`.
   *
   * @example
   * const outcome = await gate.answer({ requester, origin, text, memory }, askModel);
   */
  answer<Message = never>(options: AnswerOptions, askModel: AskModel<Message>): Promise<Outcome>;
  /** Lets the requester post a private answer in its origin, once and within an hour. Call it only when they ask to. */
  share(options: ShareOptions): Promise<ShareOutcome>;
  /** Opens a run, for a host that takes each step of a request by itself. Without a `task`, it begins a new one. */
  openRun(options: Omit<RunOptions, "task"> & { task?: string }): Promise<Run>;
  /** Waits for the calls in flight, then lets go of the store and of Slack. Later calls fail. */
  close(): Promise<void>;
}

declare const MEMORY: unique symbol;

/** A conversation's history, and what it has seen. It is plain JSON and holds Slack's text: store it whole, and never edit it. */
export interface Memory {
  readonly [MEMORY]: true;
}

export interface AnswerOptions extends Omit<RunOptions, "origin" | "task" | "originIsSource"> {
  /** Where the question was asked: a conversation id, or `direct` when only the requester sees the answer. */
  origin: string;
  /** The requester's own words. Slack links in them are quoted to the model. */
  text: string;
  /** The `memory` of this conversation's last outcome, or its JSON. Leave it out to start afresh. */
  memory?: Memory | string | null;
  /** The oldest turns are dropped to keep the history's JSON within this length: 200,000 by default. */
  maxHistoryCharacters?: number;
  /** How long to keep trying while Slack is busy, before the model runs and again after it: 60 by default. */
  patienceSeconds?: number;
}

/** A message in the shape that most model APIs take. */
export type ChatMessage =
  { role: "user"; content: { type: "text"; text: string }[] } | { role: "assistant"; content: string };

/** What the model's function gets. `Message` is the type of the messages that it has returned in earlier turns. */
export interface ModelTurn<Message = never> extends Tools {
  /** For the system prompt. Add your own instructions to it. */
  system: string;
  /** A copy of the history, and then the request with the threads that it links. */
  messages: (ChatMessage | Message)[];
  /** True if the answer will go to the requester alone. */
  private: boolean;
}

/** The answer in Markdown. With `messages`, the ones that the model added are remembered, tool calls included. */
export type ModelReply<Message = never> = string | { text: string; messages?: Message[] };

/** Asks your model. Show nothing that it makes before you have the outcome. */
export type AskModel<Message = never> = (
  turn: ModelTurn<Message>,
) => ModelReply<Message> | Promise<ModelReply<Message>>;

/** Whatever `deliver` says, it is right to post `messages`, show `privateMessages` to the requester, and keep `memory`. */
export interface Outcome {
  deliver: "origin" | "requester" | "later" | "nowhere";
  /** Arguments for `chat.postMessage`. Empty unless `deliver` is `origin`. */
  messages: SlackMessage[];
  /** Arguments for `chat.postEphemeral`: the answer with `requester`, or a notice if there is no answer to show. */
  privateMessages: PrivateSlackMessage[];
  /** The value to keep for the conversation's next turn. */
  memory: Memory;
  /** `drop` if the model started with an empty history, as it does in a first turn. */
  history: "keep" | "drop";
  /** With `origin`: the answer's Markdown, with unknown links made inert. */
  text?: string;
  /** With `requester`: the same. Keep it for `gate.share`. */
  privateText?: string;
  /** With `requester`, if they may share the answer: a token of at most 200 characters. */
  share?: string;
  /** With `share`: a sentence on who would see the answer. Show it as plain text. */
  audience?: string;
  /** With `later`. */
  retryAfterSeconds?: number;
}

export interface ShareOptions {
  /** The outcome's `share`. */
  share: string;
  /** Who asked to share, from Slack's event. */
  requester: string;
  /** Where they asked to share, from Slack's event. */
  origin: string;
  /** The outcome's `privateText`. */
  text: string;
  /** How long to keep trying while Slack is busy: 60 by default. */
  patienceSeconds?: number;
}

export interface ShareOutcome extends Pick<Outcome, "messages" | "privateMessages" | "retryAfterSeconds"> {
  deliver: "origin" | "later" | "nowhere";
}
