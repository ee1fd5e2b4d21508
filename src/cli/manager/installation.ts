import type { Installation } from "../../admin/installation.js";
import { openInstallation } from "../../app/installation.js";
import type { Env } from "../../app/settings.js";
import { SetupError } from "../../domain/result.js";

/** Runs one command's work, and closes whatever it opened. */
export async function withInstallation<T>(env: Env, use: (installation: Installation) => Promise<T>): Promise<T> {
  const installation = openInstallation(env);
  try {
    return await use(installation);
  } catch (cause) {
    if (cause instanceof SetupError || !(cause instanceof Error)) throw cause;
    throw new SetupError(`The command did not finish: ${cause.message}. Check the store, and run it again.`, { cause });
  } finally {
    await installation.close();
  }
}
