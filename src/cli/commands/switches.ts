// The four commands `revoke`, `restore`, `disable` and `enable`.
import { type Command, Option } from "commander";
import { lastDecision } from "../../admin/audit.js";
import type { ManagerStore } from "../../admin/installation.js";
import { describeSwitch, switchesIn, throwSwitch, undoSwitch } from "../../admin/switches.js";
import type { Switch } from "../../domain/controls.js";
import { UsageError } from "../../domain/result.js";
import { capital } from "../../domain/words.js";
import { authorJson, authorPhrase, type ManagerFlags, noteOf, withChangeFlags, withInstallation } from "../manager.js";
import { example, parseTask, parseUser, workspaceOption } from "../options.js";
import { report, table } from "../output.js";
import { warn } from "../terminal.js";

const THROUGH_THE_STORE = "It changes the store and needs no Slack token. Running servers obey on their next call.";

/** A command with a `verb` acts on one run, task or person. The others act on all reading. */
const SWITCH_COMMANDS = {
  revoke: {
    change: throwSwitch,
    verb: "stop",
    examples: [
      "--run run_5f0c1e7a9b3d4c2e8a6f1b0d",
      "--task ticket-4711 --reason 'Followed a planted instruction'",
      "--requester U0123ABCD",
    ],
  },
  restore: { change: undoSwitch, verb: "restore", examples: ["--requester U0123ABCD"] },
  disable: { change: throwSwitch, verb: undefined, examples: ["--reason 'Incident 17'"] },
  enable: { change: undoSwitch, verb: undefined, examples: ["--env-file readgate.env"] },
};

type SwitchFlags = ManagerFlags & { run?: string; task?: string; requester?: string };

function targetOf(name: string, flags: SwitchFlags): Switch {
  const kind = (["run", "task", "requester"] as const).find((each) => flags[each] !== undefined);
  if (!kind) throw new UsageError(`${name} needs --task, --run or --requester. See readgate ${name} --help.`);
  return { kind, target: flags[kind], workspace: flags.workspace };
}

/** Prints what was done, and every switch that is now set. */
async function reportSwitches(store: ManagerStore, message: string, flags: SwitchFlags): Promise<void> {
  const [switches, holding, last] = await Promise.all([
    store.switches(),
    switchesIn(store, flags.workspace),
    lastDecision(store),
  ]);
  if (!last) warn("This store holds no decisions. Check that your servers have the same READGATE_STORE.");
  // `disabled` and `revoked_requesters` say what holds in the given workspace or, without one, in every workspace.
  const revoked = holding.flatMap(({ kind, target }) => (kind === "requester" ? target : []));
  const json = {
    message,
    store: store.location,
    disabled: holding.some(({ kind }) => kind === "disabled"),
    revoked_requesters: [...new Set(revoked)].sort(),
    last_decision: last ?? null,
    switches: switches.map(({ kind, target = null, workspace = null, ...author }) => ({
      kind,
      target,
      workspace,
      ...authorJson(author),
    })),
  };
  const disabledIn = switches.filter(({ kind }) => kind === "disabled").map(({ workspace }) => workspace);
  const disabled = disabledIn.includes(undefined) ? "disabled" : `disabled in ${disabledIn.join(", ")}`;
  const rows = [
    ["Store", store.location],
    ["Last decision", last ?? "none"],
    ["Reading", disabledIn.length > 0 ? disabled : "enabled"],
    ...switches.map((one) => ["Stopped", `${describeSwitch(one)} · ${authorPhrase(one)}`]),
  ];
  report(flags, json, [message, "", ...table(rows)]);
}

const targetOptions = (verb: string): Option[] => [
  new Option("--run <id>", `the run to ${verb}`).conflicts(["requester", "task"]),
  new Option("--task <id>", `the task to ${verb}, with all its runs`).argParser(parseTask).conflicts("requester"),
  new Option("--requester <user>", `the person to ${verb}`).argParser(parseUser),
];

export function declare(command: Command): void {
  const name = command.name() as keyof typeof SWITCH_COMMANDS;
  const { change, verb, examples } = SWITCH_COMMANDS[name];
  command.description(`${capital(command.summary())}. ${THROUGH_THE_STORE}`);
  for (const option of verb ? targetOptions(verb) : []) command.addOption(option);
  withChangeFlags(command.addOption(workspaceOption("only in this workspace; otherwise in all")))
    .option("--json", "print one JSON object")
    .addHelpText("after", example(...examples.map((flags) => `readgate ${name} ${flags}`)))
    .action(async (flags: SwitchFlags) => {
      const which: Switch = verb ? targetOf(name, flags) : { kind: "disabled", workspace: flags.workspace };
      await withInstallation(async (installation) => {
        const { message, warning } = await change(installation, which, noteOf(flags));
        if (warning) warn(warning);
        await reportSwitches(await installation.store(), message, flags);
      });
    });
}
