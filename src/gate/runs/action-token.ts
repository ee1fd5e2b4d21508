import { seal, unseal } from "../../domain/seal.js";

// The store holds the sealed token and never the run's key; the agent holds the key and never the store. Any replica
// can open the token while it serves a call of that run, and at no other time.
const PURPOSE = "action token";

export const sealActionToken = (token: string, runKey: string): string => seal(token, runKey, PURPOSE);

export const openActionToken = (sealed: string, runKey: string): string | undefined => unseal(sealed, runKey, PURPOSE);
