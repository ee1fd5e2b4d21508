import { addKey, listKeys, removeKey } from "../../admin/keys.js";
import type { Env } from "../../app/settings.js";
import type { NamedKey } from "../../domain/controls.js";
import { print, warn } from "../terminal.js";
import { authorJson, type ChangeFlags, noteOf, orUsageError, timeCell } from "./change.js";
import { withInstallation } from "./installation.js";
import { jsonLine, report, table } from "./output.js";

export interface AddKeyFlags extends ChangeFlags {
  role: NamedKey["role"];
}

export const runAddKey = (name: string, { role, ...flags }: AddKeyFlags, env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    const { key } = orUsageError(await addKey(installation, { name, role }, noteOf(flags, env)));
    // The key stands alone on stdout, so that a script can capture it.
    print(flags.json ? jsonLine({ name, role, key }) : key);
    warn(`Added the ${role} key ${name} to ${(await installation.store()).location}. It is not shown again.`);
  });

export const runListKeys = (flags: { json?: boolean }, env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    const keys = await listKeys(installation);
    if (keys.length === 0) return warn(`There is no named key in ${(await installation.store()).location}.`);
    if (flags.json)
      return print(...keys.map(({ name, role, ...author }) => jsonLine({ name, role, ...authorJson(author) })));
    const rows = keys.map(({ name, role, atMs, by, reason = "" }) => [name, role, timeCell(atMs), by, reason]);
    report(table([["NAME", "ROLE", "ADDED", "BY", "REASON"], ...rows]));
  });

export const runRemoveKey = (name: string, flags: ChangeFlags, env: Env): Promise<void> =>
  withInstallation(env, async (installation) => {
    orUsageError(await removeKey(installation, name, noteOf(flags, env)));
    const message = `Removed the key ${name}. Runs that it opened go on until they end or are revoked.`;
    print(flags.json ? jsonLine({ message, name }) : message);
  });
