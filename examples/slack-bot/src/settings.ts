type Env = Record<string, string | undefined>;

/** Where the bot answers, and where it keeps its memories. None of this limits what it reads. */
export interface Settings {
  dataFolder: string;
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

export function readSettings(env: Env): Settings {
  const dms = env.BOT_DMS?.trim() || "on";
  if (dms !== "on" && dms !== "off") throw new Error("BOT_DMS takes on or off.");
  return {
    dataFolder: env.BOT_DATA?.trim() || "data",
    dms: dms === "on",
    mutedChannels: channels(env, "BOT_MUTED_CHANNELS"),
    openChannels: channels(env, "BOT_OPEN_CHANNELS"),
  };
}
