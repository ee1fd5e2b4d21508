// All of the bot's readgate code: one function answers a question, and one shares a private answer.
import type { LanguageModel, ModelMessage } from "ai";
import type { Memory, Readgate } from "slack-readgate";
import { askModel } from "./model.js";
import type { Poster, Spot } from "./post.js";
import type { Question } from "./question.js";
import type { Store } from "./store.js";

export interface Services {
  gate: Readgate;
  model: LanguageModel;
  slack: Poster;
  /** By conversation. */
  memories: Store<Memory>;
  /** Private answers that may still be shared, by their token. readgate keeps no text, so the bot does. */
  offers: Store<{ text: string; answerThread?: string }>;
}

export async function answer({ gate, model, slack, memories, offers }: Services, question: Question): Promise<void> {
  const { requester, channel, text, actionToken, conversation, answerThread } = question;
  const memory = await memories.get(conversation);
  // The model has only readgate's read tools. If you give it one that writes, name the place in `destinations` here.
  const outcome = await gate.answer<ModelMessage>({ requester, origin: channel, text, memory, actionToken }, (turn) =>
    askModel(model, turn),
  );
  await slack.post(channel, answerThread, outcome.messages);
  await memories.set(conversation, outcome.memory);

  await slack.showPrivately(question, outcome.privateMessages);
  const { share, audience, privateText } = outcome;
  if (share && audience && privateText) {
    await offers.set(share, { text: privateText, answerThread });
    await slack.offerToShare(question, share, audience);
  }
}

/** `click` says who pressed the button and where, as Slack reported it. Returns false if they should press it again later. */
export async function share({ gate, slack, offers }: Services, click: Spot, token: string): Promise<boolean> {
  const { text = "", answerThread } = (await offers.get(token)) ?? {};
  const outcome = await gate.share({ share: token, requester: click.requester, origin: click.channel, text });
  await slack.post(click.channel, answerThread, outcome.messages);
  await slack.showPrivately(click, outcome.privateMessages);
  if (outcome.deliver === "origin") await offers.delete(token);
  return outcome.deliver !== "later";
}
