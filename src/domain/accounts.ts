/** Whether one account was a guest when Slack was asked. Apps and deactivated accounts are not guests. */
export interface AccountEntry {
  id: string;
  isGuest: boolean;
  seenAtMs: number;
}

/** How far the listing of a workspace's accounts has come. */
export interface AccountListing {
  /** When the latest pass over the accounts began. */
  startedAtMs: number;
  /** Where that pass goes on. Absent once it has ended. */
  cursor?: string;
  /** How many accounts that pass has met. */
  listed: number;
  /** How many accounts the workspace has, as far as any pass has shown. */
  total: number;
  /** One process lists the accounts at a time. No other may take over before this time. */
  heldUntilMs: number;
}

/** Who is a guest, as ids and flags, for every process on the store. */
export interface AccountStore {
  /** Those of `ids` that were seen between the two times, each with whether it is a guest. */
  guestFlags(workspace: string, ids: string[], sinceMs: number, untilMs: number): Promise<Map<string, boolean>>;
  saveAccounts(workspace: string, entries: AccountEntry[]): Promise<void>;
  dropAccounts(workspace: string, seenBeforeMs: number): Promise<void>;
  accountListing(workspace: string): Promise<AccountListing | undefined>;
  /** Saves `next` only if the stored listing is still `expected`, and returns whether it was. */
  swapAccountListing(workspace: string, expected: AccountListing, next: AccountListing): Promise<boolean>;
}
