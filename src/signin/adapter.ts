import { type Adapter, type AdapterPayload, errors } from "oidc-provider";
import type { SignIns } from "../app/sign-ins.js";
import type { Clients } from "./clients.js";
import { Records } from "./records.js";

/**
 * Two windows of one app often refresh at the same moment, and an answer can get lost. So a refresh token works again
 * for this long. After that, its reuse means that someone has copied it, and the sign-in ends.
 */
const REUSE_GRACE_MS = 60_000;

const nothing = async (): Promise<undefined> => undefined;
const KEEPS_NOTHING: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

/** Where `oidc-provider` keeps each of its models. What it calls a grant is a sign-in, with the same id. */
export function adapterFor(model: string, signIns: SignIns, clients: Clients, publicUrl: string): Adapter {
  // With no session to remember a browser by, every sign-in shows the consent page and asks Slack who the person is.
  if (model === "Session") return KEEPS_NOTHING;
  if (model === "Client") return { ...KEEPS_NOTHING, find: async (id) => clients.find(id) };

  const { store, now } = signIns;
  const records = new Records<AdapterPayload>(signIns, publicUrl, model);
  const end = (id: string): Promise<void> => store.endSignIn({ id }, now());
  return {
    ...KEEPS_NOTHING,
    // `jti` is the token itself.
    async upsert(id, { jti, ...payload }, seconds = 0) {
      const expiresAtMs = now() + seconds * 1000;
      const signIn = model === "Grant" ? id : payload.grantId;
      await records.save(id, payload, expiresAtMs, signIn);
      if (signIn && model === "RefreshToken") await store.touchSignIn(signIn, now(), expiresAtMs);
    },
    async find(id) {
      const found = await records.find(id);
      if (!found) return undefined;
      const { value, consumedAtMs } = found;
      const graceMs = model === "RefreshToken" ? REUSE_GRACE_MS : Number.NEGATIVE_INFINITY;
      return { ...value, jti: id, consumed: consumedAtMs !== undefined && now() - consumedAtMs > graceMs };
    },
    async consume(id) {
      // Two replicas can both have found a code unused. Only one of them may give tokens for it.
      if (!(await records.consume(id)) && model !== "RefreshToken") throw new errors.InvalidGrant("the code was used");
    },
    destroy: (id) => (model === "Grant" ? end(id) : records.drop(id)),
    revokeByGrantId: end,
  };
}
