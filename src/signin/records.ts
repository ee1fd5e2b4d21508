import type { SignIns } from "../app/sign-ins.js";
import { derive, seal, unseal } from "../domain/seal.js";

/** Tokens, codes and sign-ins under way, of one kind. The store gets a keyed hash of each id, and an encrypted value. */
export class Records<Value> {
  /** `publicUrl` goes into every hash, so that a token is good only at the address that issued it. */
  constructor(
    private readonly signIns: SignIns,
    private readonly publicUrl: string,
    private readonly kind: string,
  ) {}

  keyOf(id: string): string {
    return derive(this.signIns.secret, `record ${this.publicUrl} ${this.kind} ${id}`).toString("base64url");
  }

  save(id: string, value: Value, expiresAtMs: number, signIn?: string): Promise<void> {
    const { store, secret } = this.signIns;
    const key = this.keyOf(id);
    return store.saveRecord({ key, sealed: seal(JSON.stringify(value), secret, `value ${key}`), signIn, expiresAtMs });
  }

  async find(id: string): Promise<{ value: Value; consumedAtMs?: number } | undefined> {
    const { store, secret, now } = this.signIns;
    const record = await store.findRecord(this.keyOf(id), now());
    const json = record && unseal(record.sealed, secret, `value ${record.key}`);
    return json ? { value: JSON.parse(json), consumedAtMs: record.consumedAtMs } : undefined;
  }

  /** True for the first caller alone. */
  consume(id: string): Promise<boolean> {
    return this.signIns.store.consumeRecord(this.keyOf(id), this.signIns.now());
  }

  drop(id: string): Promise<void> {
    return this.signIns.store.dropRecord(this.keyOf(id));
  }
}
