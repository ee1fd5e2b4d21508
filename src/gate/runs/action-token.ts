import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";

// The store holds the sealed token and never the run's key; the agent holds the key and never the store. Any replica
// can open the token while it serves a call of that run, and at no other time.
const cipherKey = (runKey: string): Buffer => createHmac("sha256", runKey).update("action token").digest();

export function sealActionToken(token: string, runKey: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, cipherKey(runKey), nonce);
  const sealed = Buffer.concat([cipher.update(token), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64url");
}

export function openActionToken(sealed: string, runKey: string): string {
  const bytes = Buffer.from(sealed, "base64url");
  const decipher = createDecipheriv(CIPHER, cipherKey(runKey), bytes.subarray(0, 12)).setAuthTag(
    bytes.subarray(12, 28),
  );
  return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
}
