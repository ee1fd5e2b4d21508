import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModel, ModelMessage } from "ai";
import { type Readgate, type Run, userTurn } from "slack-readgate";
import { askModel } from "./model.js";
import type { Post } from "./post.js";
import type { Question } from "./question.js";
import { shortened } from "./render.js";

const MAX_REMEMBERED_MESSAGES = 20;
const MAX_TRIES = 3;
const MAX_WAIT_SECONDS = 60;

export const WITHHELD = "I can't post that answer here.";
export const FAILED = "I can't answer right now. Please ask again in a minute.";

/** What the model remembers of one thread or DM, and the task that readgate knows it by. */
export interface Memory {
  task: string;
  messages: ModelMessage[];
}

export interface Parts {
  gate: Readgate;
  model: LanguageModel;
  post: Post;
  report(during: string, error: unknown): void;
}

export const emptyMemory = (conversation: string): Memory => ({
  task: `${conversation}:${randomUUID()}`,
  messages: [],
});

async function openRun(gate: Readgate, question: Question, memory: Memory): Promise<Run> {
  const open = () => gate.openRun({ requester: question.requester, origin: question.channel, task: memory.task });
  const run = await open();
  const { allowed, unchanged, retryAfterSeconds } = await run.checkSources();
  if (allowed && unchanged) return run;
  await run.close();
  if (retryAfterSeconds) throw new Error("Slack is too busy to say whether the memory may be used.");
  Object.assign(memory, emptyMemory(question.conversation));
  return open();
}

/** Tries again only when told how long to wait, which means that nothing was posted. */
async function patiently(attempt: (isLast: boolean) => Promise<{ retryAfterSeconds?: number }>): Promise<void> {
  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    const { retryAfterSeconds } = await attempt(tries === MAX_TRIES);
    if (retryAfterSeconds === undefined) return;
    if (tries < MAX_TRIES) await sleep(Math.min(retryAfterSeconds, MAX_WAIT_SECONDS) * 1000);
  }
  throw new Error("Slack's rate limit held the post back.");
}

export async function answer({ gate, model, post, report }: Parts, question: Question, memory: Memory): Promise<void> {
  let run: Run | undefined;
  let turn: ModelMessage;
  let reply: string;
  try {
    run = await openRun(gate, question, memory);
    turn = userTurn(question.text, (await run.resolveReferences(question.text)).blocks);
    reply = shortened(await askModel(model, run, question, [...memory.messages, turn]));
  } catch (error) {
    report("answering", error);
    return patiently(() => post(question, FAILED));
  } finally {
    await run?.close().catch((error) => report("closing a run", error));
  }

  // Checked anew for each try: the channel may have been shared during the wait.
  const { checkPublication } = run;
  await patiently(async (isLast) => {
    const checked = await checkPublication(question.channel, reply);
    if (!checked.allowed) return checked.retryAfterSeconds && !isLast ? checked : post(question, WITHHELD);
    const posted = await post(question, checked.text);
    if (posted.retryAfterSeconds === undefined) {
      memory.messages.push(turn, { role: "assistant", content: checked.text });
      memory.messages = memory.messages.slice(-MAX_REMEMBERED_MESSAGES);
    }
    return posted;
  });
}
