import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";

type Env = Record<string, string | undefined>;

/** Where the bot answers. None of this limits what it reads. */
export interface Places {
  dms: boolean;
  mutedChannels: string[];
  /** A message in these needs no mention. */
  openChannels: string[];
}

export function required(env: Env, name: string): string {
  const value = env[name]?.trim();
  if (!value) throw new Error(`${name} is not set. See README.md.`);
  return value;
}

function channels(env: Env, name: string): string[] {
  const ids = (env[name] ?? "").split(/[\s,]+/).filter(Boolean);
  if (ids.every((id) => /^[CG][A-Z0-9]+$/.test(id))) return ids;
  throw new Error(`${name} takes channel ids such as C0123ABCD, with commas between.`);
}

export function readPlaces(env: Env): Places {
  const dms = env.BOT_DMS?.trim() || "on";
  if (dms !== "on" && dms !== "off") throw new Error("BOT_DMS takes on or off.");
  return {
    dms: dms === "on",
    mutedChannels: channels(env, "BOT_MUTED_CHANNELS"),
    openChannels: channels(env, "BOT_OPEN_CHANNELS"),
  };
}

export function readModel(env: Env): LanguageModel {
  const provider = { name: "model", baseURL: required(env, "MODEL_URL"), apiKey: env.MODEL_API_KEY };
  return createOpenAICompatible(provider)(required(env, "MODEL"));
}
