import type { Conversation, Credential } from "../domain/facts.js";
import { type Fetched, fail, ok } from "../domain/result.js";
import type { Api } from "./api.js";
import type { Site } from "./links.js";

/** One checked credential. */
export interface Login {
  credential: Credential;
  api: Api;
  token: string;
  /** Empty when Slack did not say. */
  scopes: string[];
}

/** The workspace, and the credentials that reach it. */
export interface Session {
  site: Site;
  bot: Login;
  account?: Login;
}

export const loginsOf = ({ account, bot }: Session): Login[] => (account ? [account, bot] : [bot]);

export function readerOf(session: Session, source: Conversation): Fetched<Login> {
  const login = source.reader && session[source.reader];
  return login ? ok(login) : fail({ kind: "no_access" });
}
