import type { Conversation, Credential } from "../domain/facts.js";
import { type Fetched, fail } from "../domain/result.js";
import type { Api } from "./api.js";
import type { Site } from "./links.js";
import { isRejection, type Token } from "./token.js";

/** One checked credential. */
export interface Login {
  credential: Credential;
  userId: string;
  api: Api;
  token: Token;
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

/** Fetches under the credential that reads `source`. While the read account is dead, the bot reads what it can. */
export async function asReader<T>(
  session: Session,
  source: Conversation,
  fetch: (login: Login) => Promise<Fetched<T>>,
): Promise<Fetched<T>> {
  const login = source.reader && session[source.reader];
  if (!login) return fail({ kind: "no_access" });
  const answer = await fetch(login);
  if (login === session.bot || !isRejection(answer)) return answer;
  const byBot = await fetch(session.bot);
  // The account might have seen what the bot cannot, so the caller gets the account's fault, which means "later".
  return byBot.ok || byBot.error.kind === "rate_limited" ? byBot : answer;
}
