import type { Fetched } from "./result.js";

type ContentOutcome = "read" | "refused" | "other_form" | "none";

/**
 * For each assumption about Slack, what a probe can find. Findings are these fixed words and numbers, so that no text,
 * name or id of the workspace can reach a report.
 */
export interface Outcomes {
  rate_tier: "full" | "short_pages" | "limited";
  history_order: "newest" | "other" | "few_messages";
  thread_order: "oldest_first" | "newest_first" | "one_page" | "no_thread";
  thread_paging: "forward" | "other" | "no_thread";
  reply_lookup: "found" | "missing" | "no_thread";
  dm_flags: "plain" | "org_shared" | "shared" | "lacking" | "no_dm";
  list_flags: "same" | "lacking" | "partial" | "contrary" | "absent" | "no_person";
  list_membership: "own" | "foreign" | "no_channel" | "no_person";
  list_unjoined: "listed" | "omitted" | "no_channel";
  file_hosts: "downloaded" | "foreign_host" | "sign_in" | "no_file";
  canvas: ContentOutcome;
  list: ContentOutcome;
  search: "found" | "unfiltered" | "no_hits" | "needs_action_token" | "turned_off";
  lookup_time: "quick" | "slow";
}

export type Assumption = keyof Outcomes;

/** A fault means that the assumption could not be tried. */
export type Found<Name extends Assumption> = Fetched<Outcomes[Name]>;

export interface Observations {
  found: { [Name in Assumption]: Found<Name> };
  /** Of the lookups that were timed. One that timed out counts with the time it was given. */
  lookupsMs: number[];
  grid: boolean;
}
