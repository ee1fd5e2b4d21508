import type { Conversation } from "../domain/facts.js";
import { isPublic } from "./decide.js";
import type { Decision } from "./rules.js";

/** Whether a mentioned channel is shown by its name. `directory` is the decision on reading the directory. */
export const mayNameChannel = (channel: Conversation, directory: Decision): boolean =>
  directory.allow && isPublic(channel);
