import type { Conversation, Traits } from "../domain/facts.js";
import { listsConversation, type ManagerRules } from "../domain/rules.js";

export const isPublic = (traits: Traits): boolean => traits.kind === "channel" && !traits.private;

/** Nobody may read it through readgate, by the word of the manager or of a Slack admin. */
export const isDenied = (conversation: Conversation, rules: ManagerRules): boolean =>
  conversation.excludedFromAi === true || listsConversation(rules.deny, conversation);

/** The conversation as the manager's `confine` has it treated. As a destination it stays public: anyone can join it. */
export const confined = <T extends Conversation>(source: T, rules: ManagerRules): T =>
  isPublic(source) && listsConversation(rules.confine, source) ? { ...source, private: true } : source;

/** Whether a public channel is closed to members who are not in it. */
export const isRestricted = (channel: Conversation, rules: ManagerRules): boolean =>
  isDenied(channel, rules) || listsConversation(rules.confine, channel);

/** What was private or shared when a task read it stays so for that task, whatever the conversation is now. */
export function stricter<T extends Traits>(live: T, recorded: Traits): T {
  return { ...live, private: live.private || !isPublic(recorded), shared: live.shared || recorded.shared };
}
