// What a block shows of a thread or a file that the requester linked.
import { messagesOf } from "../../domain/thread.js";
import { type LinkQuoting, type Message, say, type Thread } from "../api.js";
import { linkedFileAnswer } from "./file/answer.js";
import { threadAnswer } from "./thread-answer.js";

const MAX_MESSAGES = 50;

/** The parent, the linked reply, and as many of the newest replies as make `MAX_MESSAGES`. */
function trimmed(thread: Thread): Thread {
  const newest = (amount: number): Message[] => thread.replies.slice(-amount);
  const { linked } = thread;
  const holdsLinked = !linked || newest(MAX_MESSAGES - 1).some(({ id }) => id === linked.id);
  const replies = newest(MAX_MESSAGES - (holdsLinked ? 1 : 2));
  return { ...thread, replies, hasEarlier: thread.hasEarlier || replies.length < thread.replies.length };
}

export const QUOTING: LinkQuoting = {
  replies: MAX_MESSAGES - 1,
  file: ({ slack, file }) => linkedFileAnswer(slack, file),
  async thread({ slack, conversation, thread }) {
    const shown = trimmed(thread);
    const quote = await slack.quoter({ messages: messagesOf(shown) });
    return threadAnswer(slack, quote, shown, {
      conversation,
      fetched: thread,
      titles: [say.referencedThread, say.referencedMessage],
      ids: slack.run.ids,
    });
  },
};
