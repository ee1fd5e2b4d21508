// What slack_search and slack_activity can say in their own voice, besides the sentences in say.ts.
import type { FailureCode } from "../domain/failure.js";
import { words } from "./words.js";

export const saySearch = Object.freeze({
  search: words`Search`,
  activity: words`Activity`,
});

/** The failures that the wide reads can choose from, by name. */
export const SEARCH_PROBLEMS = {
  channelsChanged: ["invalid_arguments", "cursor: the channels that it covers have changed. Start again without it."],
} as const satisfies Record<string, [FailureCode, string]>;
