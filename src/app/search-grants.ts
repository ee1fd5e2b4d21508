import type { PersonalToken } from "../domain/platform.js";
import { derive, seal, unseal } from "../domain/seal.js";
import type { Account, Sealed, SignInStore } from "../domain/sign-in.js";

/** A short id that tells one `READGATE_SECRET` from another without revealing it. */
export const secretId = (secret: string): string => derive(secret, "secret id").toString("hex", 0, 8);

/** A token opens only for its own person, so a row that is copied to someone else is of no use. */
const purposeOf = ({ workspace, person }: Account): string => `search token ${workspace} ${person}`;

export const sealSearchToken = (token: string, secret: string, account: Account): Sealed => ({
  sealed: seal(token, secret, purposeOf(account)),
  secretId: secretId(secret),
});

/** The Slack token that a person granted for search. It is read afresh each time, so a removal counts at once. */
export async function searchTokenOf(
  store: SignInStore,
  secret: string,
  account: Account,
): Promise<PersonalToken | undefined> {
  const sealed = await store.sealedSearchToken(account);
  const token = sealed && unseal(sealed, secret, purposeOf(account));
  return token ? { token, discard: () => store.forgetSearchGrant(account, sealed) } : undefined;
}
