import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModel, ModelMessage } from "ai";
import { type Readgate, ReadgateError, type Run, slackMessages, userTurn } from "slack-readgate";
import { askModel } from "./model.js";
import { NOTICES } from "./notices.js";
import type { Post } from "./post.js";
import type { Question } from "./question.js";

const MAX_REMEMBERED_MESSAGES = 20;
const MAX_TRIES = 3;
const MAX_WAIT_SECONDS = 60;

/** What the model remembers of one thread or DM, and the task that readgate knows it by. */
export interface Memory {
  task: string;
  messages: ModelMessage[];
}

export interface Services {
  gate: Readgate;
  model: LanguageModel;
  post: Post;
  report(during: string, error: unknown): void;
}

export const emptyMemory = (conversation: string): Memory => ({
  task: `${conversation}:${randomUUID()}`,
  messages: [],
});

/** Tries again while the result names a wait. That means "later", not "no", so the last result may still name one. */
async function patiently<Result extends { retryAfterSeconds?: number }>(
  attempt: () => Promise<Result>,
  onWait?: () => Promise<void>,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    const result = await attempt();
    if (result.retryAfterSeconds === undefined || tries === MAX_TRIES) return result;
    await Promise.all([onWait?.(), sleep(Math.min(result.retryAfterSeconds, MAX_WAIT_SECONDS) * 1000)]);
  }
}

export async function answer(services: Services, question: Question, memory: Memory): Promise<void> {
  const { gate, model, post, report } = services;
  const { requester, channel, text, actionToken } = question;
  const forget = () => Object.assign(memory, emptyMemory(question.conversation));
  const open = () => gate.openRun({ requester, origin: channel, task: memory.task, actionToken });
  const tell = async (notice: string) => void (await patiently(() => post(question, { text: notice })));
  let toldToWait: Promise<void> | undefined;
  const tellToWait = () => (toldToWait ??= tell(NOTICES.waiting));

  /** Checks anew before each try at posting: the channel may have been shared during the wait. */
  async function publish(run: Run, turn: ModelMessage, reply: string): Promise<void> {
    let sent = 0;
    const outcome = await patiently(async () => {
      const checked = await run.checkPublication(channel, reply);
      if (!checked.allowed) {
        if (checked.retryAfterSeconds !== undefined) await tellToWait();
        return checked;
      }
      for (const message of slackMessages(checked).slice(sent)) {
        const { retryAfterSeconds } = await post(question, message);
        if (retryAfterSeconds !== undefined) return { ...checked, retryAfterSeconds };
        sent++;
      }
      return checked;
    });
    if (outcome.retryAfterSeconds !== undefined) return tell(NOTICES.later);
    if (outcome.allowed) {
      memory.messages.push(turn, { role: "assistant", content: outcome.text });
      memory.messages = memory.messages.slice(-MAX_REMEMBERED_MESSAGES);
    } else if (outcome.advice === "answer_privately") await tell(NOTICES.askInDm);
    else {
      forget();
      await tell(NOTICES.withheld);
    }
  }

  let run: Run;
  let turn: ModelMessage;
  let reply: string;
  try {
    run = await open();
    try {
      const sources = await patiently(() => run.checkSources(), tellToWait);
      // Slack could not be asked, so nothing was refused: the memory is kept, unused.
      if (sources.retryAfterSeconds !== undefined) return await tell(NOTICES.later);
      if (!sources.allowed || !sources.unchanged) {
        const refused = sources.advice === "answer_privately" ? NOTICES.afreshHere : NOTICES.afresh;
        if (memory.messages.length > 0) await tell(sources.allowed ? NOTICES.changed : refused);
        await run.close();
        forget();
        run = await open();
      }
      const resolved = await patiently(() => run.resolveReferences(text), tellToWait);
      if (resolved.retryAfterSeconds !== undefined) return await tell(NOTICES.later);
      turn = userTurn(text, resolved.blocks);
      reply = await askModel(model, run, question, [...memory.messages, turn]);
    } finally {
      await run.close().catch((error) => report("closing a run", error));
    }
  } catch (error) {
    report("answering", error);
    return tell(NOTICES.failed);
  }

  await publish(run, turn, reply).catch((error) => {
    // Any other error is a post's, which may have landed, so nothing more is sent.
    if (!(error instanceof ReadgateError)) throw error;
    report("checking", error);
    return tell(NOTICES.failed);
  });
}
