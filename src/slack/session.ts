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
  /** The same, but a call that meets a rate limit fails at once. */
  apiWithoutQueue?: Api;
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

/**
 * Fetches under the credential that reads `source`. Slack can reject the read account, or hold it to a lower rate
 * limit than the bot, and the bot then reads what it can.
 */
export async function asReader<T>(
  session: Session,
  source: Conversation,
  fetch: (login: Login) => Promise<Fetched<T>>,
): Promise<Fetched<T>> {
  const login = source.reader && session[source.reader];
  if (!login) return fail({ kind: "no_access" });
  if (login === session.bot) return fetch(login);
  const answer = await fetch({ ...login, api: login.apiWithoutQueue ?? login.api });
  const isLimited = !answer.ok && answer.error.kind === "rate_limited";
  if (!isLimited && !isRejection(answer)) return answer;
  const byBot = await fetch(session.bot);
  if (byBot.ok || byBot.error.kind === "rate_limited") return byBot;
  // The account may see what the bot cannot, so the bot's refusal is not passed on.
  return isLimited ? fetch(login) : answer;
}
