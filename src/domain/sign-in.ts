import type { Author } from "./controls.js";

/** Where Slack sends a person back to, under `READGATE_PUBLIC_URL`. */
export const SLACK_CALLBACK_PATH = "/slack/callback";

/** An http address on the machine of whoever uses it. */
export const isLoopback = ({ protocol, hostname }: URL): boolean =>
  protocol === "http:" && ["localhost", "127.0.0.1", "[::1]"].includes(hostname);

/** The origin in `text`, or nothing if people could not safely sign in there. */
export function publicOrigin(text: string): string | undefined {
  const url = URL.parse(text);
  const isSafe = url && (url.protocol === "https:" || isLoopback(url));
  // People are given the address with /mcp, so a manager may well paste that one.
  return isSafe && [`${url.origin}/`, `${url.origin}/mcp`].includes(url.href) ? url.origin : undefined;
}

export const PUBLIC_URL_FORM =
  "an https address with no path, such as https://readgate.example.com, or an http one on loopback";

/** All that a sign-in asks Slack for. */
export const SEARCH_SCOPES = ["search:read.private", "search:read.public"];

/** Whether a person's token can do nothing but search. Slack adds `identify` unasked. */
export const onlySearches = (scopes: string[]): boolean =>
  scopes.every((scope) => SEARCH_SCOPES.includes(scope) || scope === "identify");

/** One person in one workspace. */
export interface Account {
  workspace: string;
  person: string;
}

/** A person has let one AI app, the client, read Slack as them. */
export interface SignIn extends Account {
  /** The id of the run that serves the client's calls. */
  id: string;
  /** The client's name, which the client may have chosen itself. */
  client: string;
  /** Where the client's redirect leads, such as `claude.ai` or `localhost`. */
  hostname: string;
  /** The person lets this client read their private and confined conversations. */
  private: boolean;
  signedInAtMs: number;
  /** It may be up to an hour behind. */
  usedAtMs: number;
  /** Each refresh moves this on. */
  expiresAtMs: number;
}

/** What the audit trail calls a signed-in client, where it would name a host's key. */
export const clientLabel = ({ client, hostname }: Pick<SignIn, "client" | "hostname">): string =>
  `${client} (${hostname})`;

/** A person has let readgate search Slack's index with their own token. */
export interface SearchGrant extends Account {
  grantedAtMs: number;
}

/** A value that is encrypted with `READGATE_SECRET`. `secretId` tells one such secret from another. */
export interface Sealed {
  sealed: string;
  secretId: string;
}

/** A token, a code or a sign-in under way. `key` is a keyed hash of it, so the store cannot give it away. */
export interface SignInRecord {
  key: string;
  sealed: string;
  /** The sign-in that it belongs to, and ends with. */
  signIn?: string;
  expiresAtMs: number;
  consumedAtMs?: number;
}

export type SignInFilter = Partial<Account & Pick<SignIn, "id">>;

export interface SignInStore {
  /** What is sealed is the key of the sign-in's run. */
  addSignIn(signIn: SignIn & Sealed): Promise<void>;
  /** Those that have not expired, newest first. */
  list(filter: SignInFilter, nowMs: number): Promise<SignIn[]>;
  /** The sign-in of a record that has not expired, in one query. */
  signInOf(
    recordKey: string,
    nowMs: number,
  ): Promise<(Pick<SignIn, "id" | "private" | "usedAtMs"> & Sealed) | undefined>;
  /** Notes a use. Neither time ever moves back. */
  touchSignIn(id: string, usedAtMs: number, expiresAtMs?: number): Promise<void>;
  /** Ends a sign-in, with its tokens and its run. With a person, only if it is theirs. */
  endSignIn(filter: SignInFilter & { id: string }, nowMs: number): Promise<void>;
  /** Ends a person's sign-ins and forgets their Slack tokens, as a manager's change. */
  removePerson(person: string, workspace: string | undefined, author: Author): Promise<void>;
  /** How many sign-ins and search grants were made with any other secret. */
  countOfOtherSecrets(secretId: string, nowMs: number): Promise<number>;
  /** Ends and forgets them. */
  dropOtherSecrets(secretId: string, nowMs: number): Promise<void>;

  /** Replaces a record with the same key. */
  saveRecord(record: SignInRecord): Promise<void>;
  /** Nothing, once it has expired or its sign-in has ended. */
  findRecord(key: string, nowMs: number): Promise<SignInRecord | undefined>;
  /** True for exactly one caller, across processes. */
  consumeRecord(key: string, nowMs: number): Promise<boolean>;
  dropRecord(key: string): Promise<void>;

  /** What is sealed is the person's Slack token. It replaces their earlier one. */
  saveSearchGrant(grant: SearchGrant & Sealed): Promise<void>;
  searchGrants(filter: Partial<Account>): Promise<SearchGrant[]>;
  sealedSearchToken(account: Account): Promise<string | undefined>;
  /** With `sealed`, only if that is still the person's token. */
  forgetSearchGrant(account: Account, sealed?: string): Promise<void>;
}
