// What sign-in needs of Slack, the gates and the store. The protocol and the pages are in src/signin.
import { DAY_MS } from "../domain/dates.js";
import { DIRECTORY } from "../domain/facts.js";
import { fail, ok, type Result } from "../domain/result.js";
import { seal, unseal } from "../domain/seal.js";
import { type Account, clientLabel, onlySearches, type SignIn, type SignInStore } from "../domain/sign-in.js";
import { newId } from "../gate/runs/open.js";
import type { RuleId } from "../policy/rules.js";
import { redeemSlackCode, type SlackApp, type SlackGrant, slackConsentUrl } from "../slack/oauth.js";
import { sealSearchToken, secretId } from "./search-grants.js";
import type { ConnectedWorkspace, Workspaces } from "./workspaces.js";

/** However often it is refreshed, a sign-in ends after this long. */
export const SIGN_IN_DAYS = 90;
/** A sign-in whose client never fetches a token ends after this long. */
const UNCLAIMED_MS = 600_000;
const NOTE_USE_EVERY_MS = 3_600_000;

/** Why someone who came back from Slack was not let in. `slackCode` is Slack's own word for it. */
export type Turnaway = { why: "wrong-workspace" | "not-allowed" | "later" } | { why: "slack"; slackCode: string };

/** The rules that would refuse every call of a person, who is therefore turned away at sign-in. */
const SHUTS_OUT: RuleId[] = ["requester-revoked", "requester-not-listed"];

export interface Identified extends Account {
  name: string;
  /** Slack gave a token that can do more than search, and it was not kept. */
  tokenTooWide: boolean;
}

export type NewSignIn = Omit<SignIn, "id" | "signedInAtMs" | "usedAtMs" | "expiresAtMs"> & { expiresAtMs?: number };

export class SignIns {
  constructor(
    readonly store: SignInStore,
    readonly secret: string,
    private readonly connected: Workspaces["connected"],
    readonly now: () => number,
  ) {}

  get teams(): { id: string; name: string }[] {
    return this.connected.flatMap((each) => each?.slack.team ?? []);
  }

  slackConsentUrl(app: SlackApp, state: string): string {
    return slackConsentUrl(app, state, this.connected.length === 1 ? this.connected[0]?.id : undefined);
  }

  /** Ends what was made with another secret, so that going back to that secret cannot revive it. Returns how much. */
  async dropOtherSecrets(): Promise<number> {
    const count = await this.store.countOfOtherSecrets(secretId(this.secret), this.now());
    if (count > 0) await this.store.dropOtherSecrets(secretId(this.secret), this.now());
    return count;
  }

  /** Learns from Slack's code who the person is, and keeps their token if it can only search. */
  async identify(app: SlackApp, code: string): Promise<Result<Identified, Turnaway>> {
    const redeemed = await redeemSlackCode(app, code);
    if (!redeemed.ok) return fail({ why: "slack", slackCode: redeemed.error });
    const { person, token, scopes } = redeemed.value;
    for (const { id: workspace, gate } of this.#candidatesFor(redeemed.value)) {
      const found = await gate.explain({ requester: person, origin: "direct", destinations: [], source: DIRECTORY });
      if (!found.ok || !found.value.requester.ok) return fail({ why: "later" });
      const { name, standing, label } = found.value.requester.value;
      if (standing === "none" || label === "external" || label === "app") continue;
      if (SHUTS_OUT.includes(found.value.rule)) return fail({ why: "not-allowed" });

      const account = { workspace, person };
      const tokenTooWide = !onlySearches(scopes);
      // Slack widens a person's one token in place, so a copy that was kept earlier is now too wide as well.
      if (tokenTooWide) await this.store.forgetSearchGrant(account);
      else if (token && scopes.includes("search:read.public")) await this.grantSearch(account, token);
      return ok({ ...account, name, tokenTooWide });
    }
    // A workspace whose token does not work now might be theirs.
    return fail({ why: this.connected.includes(undefined) ? "later" : "wrong-workspace" });
  }

  /** The workspace that the person chose at Slack or, if the app is installed for a whole organisation, each of its workspaces. */
  #candidatesFor({ teamId, enterpriseId }: SlackGrant): ConnectedWorkspace[] {
    return this.connected
      .flatMap((each) => each ?? [])
      .filter(({ id, slack }) => (teamId ? id === teamId : enterpriseId && slack.enterpriseId === enterpriseId));
  }

  grantSearch(account: Account, token: string): Promise<void> {
    const sealed = sealSearchToken(token, this.secret, account);
    return this.store.saveSearchGrant({ ...account, ...sealed, grantedAtMs: this.now() });
  }

  /** Opens the run that serves a client's calls. Its key stays on the server. Returns `undefined` if it cannot now. */
  async begin(request: NewSignIn): Promise<{ id: string; key: string } | undefined> {
    const gate = this.connected.find((each) => each?.id === request.workspace)?.gate;
    const opened = await gate?.host("sign-in").openRun({
      requester: request.person,
      origin: "direct",
      scope: "workspace",
      task: newId("signin"),
      destinations: [],
      originIsSource: false,
      ttlSeconds: (SIGN_IN_DAYS * DAY_MS) / 1000,
      host: clientLabel(request),
      signIn: { private: request.private },
    });
    if (!opened?.ok) return undefined;
    const { run: id, key } = opened.value;
    const nowMs = this.now();
    const times = { signedInAtMs: nowMs, usedAtMs: nowMs, expiresAtMs: request.expiresAtMs ?? nowMs + UNCLAIMED_MS };
    const sealed = { sealed: seal(key, this.secret, `run key ${id}`), secretId: secretId(this.secret) };
    await this.store.addSignIn({ ...request, id, ...times, ...sealed });
    return { id, key };
  }

  /** The run behind the access token that is stored under `recordKey`, unless the token or its sign-in has ended. */
  async runOf(recordKey: string): Promise<{ key: string; private: boolean } | undefined> {
    const nowMs = this.now();
    const found = await this.store.signInOf(recordKey, nowMs);
    const key = found && unseal(found.sealed, this.secret, `run key ${found.id}`);
    if (!found || !key) return undefined;
    if (nowMs - found.usedAtMs > NOTE_USE_EVERY_MS) await this.store.touchSignIn(found.id, nowMs);
    return { key, private: found.private };
  }
}
