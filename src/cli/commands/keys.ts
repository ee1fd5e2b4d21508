import type { Command } from "commander";
import { addKey, removeKey } from "../../admin/keys.js";
import type { NamedKey } from "../../domain/controls.js";
import {
  authorJson,
  type ManagerFlags,
  noteOf,
  subcommand,
  withChangeFlags,
  withInstallation,
  withStore,
} from "../manager.js";
import { choiceOption, example } from "../options.js";
import { jsonLine, report, stream, table, timeCell } from "../output.js";
import { warn } from "../terminal.js";

const runAdd = (name: string, { role, ...flags }: ManagerFlags & Pick<NamedKey, "role">): Promise<void> =>
  withInstallation(async (installation) => {
    const key = await addKey(installation, name, role, noteOf(flags));
    // The key stands alone on stdout, so that a script can capture it.
    report(flags, { name, role, key }, [key]);
    warn(`Added the ${role} key ${name} to ${(await installation.store()).location}. It is not shown again.`);
  });

const runList = ({ json }: ManagerFlags): Promise<void> =>
  withStore(async (store) => {
    const keys = await store.keys();
    if (keys.length === 0) return warn(`There is no named key in ${store.location}.`);
    if (json) return stream(keys.map(({ name, role, ...author }) => jsonLine({ name, role, ...authorJson(author) })));
    const rows = keys.map(({ name, role, atMs, by, reason = "" }) => [name, role, timeCell(atMs), by, reason]);
    await stream(table([["NAME", "ROLE", "ADDED", "BY", "REASON"], ...rows]));
  });

async function runRemove(name: string, flags: ManagerFlags): Promise<void> {
  await withInstallation((installation) => removeKey(installation, name, noteOf(flags)));
  const message = `Removed the key ${name}. The runs that it opened have ended.`;
  report(flags, { message, name }, [message]);
}

export function declare(keys: Command): void {
  keys
    .description("Named keys for `readgate serve`. They are stored hashed, and servers obey on their next request.")
    .addHelpText("after", example("readgate keys add support-bot", "readgate keys remove support-bot"));
  withChangeFlags(
    subcommand(keys, "add", "make a key, and print it this once", "add support-bot", "add prometheus --role metrics"),
  )
    .argument("<name>", "what the audit trail calls its holder")
    .addOption(choiceOption("--role <role>", "what it opens", ["host", "metrics"]).default("host"))
    .action(runAdd);
  subcommand(keys, "list", "list the keys' names, with who added each", "list").action(runList);
  withChangeFlags(subcommand(keys, "remove", "stop a key at once", "remove support-bot --reason 'Replaced'"))
    .argument("<name>", "the key's name")
    .action(runRemove);
}
