import type { Conversation, Standing } from "../domain/facts.js";
import type { ManagerRules } from "../domain/rules.js";
import { isPublic, isRestricted } from "./conversations.js";
import type { Decision } from "./rules.js";

/** What it takes to show a name: nothing more than the source, or the directory too, which then marks the task. */
export type NameBasis = "source" | "directory";

/** Why a mentioned person or user group may be named. A group is in no source. Without a basis, the id is shown. */
export const basisOfName = (inSource: boolean, directory: Decision): NameBasis | undefined =>
  inSource ? "source" : directory.allow ? "directory" : undefined;

/** Whether the directory holds this channel's name: it is public, and the manager neither denies nor confines it. */
export const isInDirectory = (channel: Conversation, rules: ManagerRules): boolean =>
  isPublic(channel) && !isRestricted(channel, rules);

/** A limited requester may not read the directory, but their own entry and their own channels tell them nothing new. */
export const mayReadOwnEntries = (standing: Standing): boolean => standing === "limited";
