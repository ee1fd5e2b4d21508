import type { Author, Switch } from "../domain/controls.js";
import { TASK_ID, USER_ID } from "../domain/facts.js";
import { SetupError } from "../domain/result.js";
import { lastDecision } from "./audit.js";
import { authorOf, BadValue, type ChangeNote, holdsCredential } from "./input.js";
import type { Installation, ManagerStore } from "./installation.js";
import { unknownWorkspaceWarning } from "./workspaces.js";

export const RUN_ID = /^run_[0-9a-f]{24}$/;

/** The form of each kind of id. An error never repeats a wrong value, since that may be a run's key. */
const TARGETS = {
  requester: { form: USER_ID, expected: "expected a Slack user id such as U0123ABCD" },
  task: { form: TASK_ID, expected: "expected a task's id as the host gave it. `readgate audit` lists ids" },
  run: {
    form: RUN_ID,
    expected: "expected a run's id (run_ and 24 hex digits), not its key. `readgate audit` lists ids",
  },
};

/** What a change did, in a sentence, and a warning that is empty if there is nothing to warn of. */
export interface Switched {
  message: string;
  warning: string;
}

/** The switches that hold in a workspace, newest first: its own, and those that are set for every workspace. */
export const switchesIn = async (store: ManagerStore, workspace?: string): Promise<(Switch & Author)[]> =>
  (await store.switches()).filter((one) => (one.workspace ?? workspace) === workspace);

/** What a switch stops, such as `U0123ABCD in T0123ABCD` or `task "ticket-4711"`. */
export function describeSwitch({ kind, target, workspace }: Switch): string {
  const words = { disabled: "all reading", requester: target, task: `task ${JSON.stringify(target)}`, run: target };
  return workspace && kind !== "run" ? `${words[kind]} in ${workspace}` : `${words[kind]}`;
}

function undoCommand({ kind, target, workspace }: Switch): string {
  const command = kind === "disabled" ? "enable" : `restore --${kind}${kind === "task" ? "" : ` ${target}`}`;
  return `\`readgate ${command}${workspace && kind !== "run" ? ` --workspace ${workspace}` : ""}\``;
}

/** The switch as the store keeps it. A run belongs to one workspace, so its switch always names that one. */
export async function checkSwitch(
  installation: Installation,
  { kind, target = "", workspace }: Switch,
): Promise<Switch> {
  if (kind === "disabled") return { kind, workspace };
  const { form, expected } = TARGETS[kind];
  if (!form.test(target) || holdsCredential(target)) throw new BadValue(kind, expected);
  if (kind !== "run") return { kind, target, workspace };
  const store = await installation.store();
  const run = await store.findRun(target);
  if (run && (workspace ?? run.workspace) === run.workspace) return { kind, target, workspace: run.workspace };
  const missing = `there is no ${target}${workspace ? ` of ${workspace}` : ""} in ${store.location}`;
  throw new SetupError(`Nothing was changed: ${missing}. Check the id and READGATE_STORE.`);
}

/** Warns of an id that the store has never seen. Slack is not asked, so this is the only sign of a mistyped one. */
async function typoWarning(store: ManagerStore, { kind, target = "", workspace }: Switch): Promise<string> {
  const isNewPerson = kind === "requester" && !(await lastDecision(store, { requester: target }));
  const isNewTask = kind === "task" && (await store.runsOfTask(target, 1)).length === 0;
  const warnings = [
    await unknownWorkspaceWarning(store, workspace),
    isNewPerson && `The audit trail has nothing by ${target}. Check the id.`,
    isNewTask && "The store has no run of that task. Check the id.",
  ];
  return warnings.filter(Boolean).join(" ");
}

function thrownMessage(which: Switch): string {
  const [what, undo] = [describeSwitch(which), undoCommand(which)];
  const where = which.workspace ? ` in ${which.workspace}` : "";
  return {
    disabled: `Disabled. Servers on this store read and publish nothing${where} until ${undo}.`,
    requester: `Revoked ${what}. Nothing is read or published for them until ${undo}.`,
    task: `Revoked ${what}. Its runs, open and future, read and publish nothing until ${undo}.`,
    run: `Revoked ${what}. Its key no longer works.`,
  }[which.kind];
}

/** Disables reading, or revokes a requester, task or run. Throws a `SetupError` for a run that the store does not hold. */
export async function throwSwitch(installation: Installation, asked: Switch, note: ChangeNote): Promise<Switched> {
  const author = authorOf(note);
  const which = await checkSwitch(installation, asked);
  const store = await installation.store();
  const isNew = await store.setSwitch(which, author);
  const message = `${thrownMessage(which)}${isNew ? "" : " That was so already."}`;
  return { message, warning: await typoWarning(store, which) };
}

export async function undoSwitch(installation: Installation, asked: Switch, note: ChangeNote): Promise<Switched> {
  const author = authorOf(note);
  const which = await checkSwitch(installation, asked);
  const store = await installation.store();
  const wasSet = await store.clearSwitch(which, author);

  // A switch for one workspace and a switch for all are separate, so one of them may still hold.
  const left = (await store.switches()).filter(
    ({ kind, target, workspace }) => kind === which.kind && target === which.target && !(workspace && which.workspace),
  );
  const warnings = left.map((other) => `Still stopped: ${describeSwitch(other)}. Run ${undoCommand(other)}.`);
  const where = which.workspace ? ` in ${which.workspace}` : "";
  const [done, needless] =
    which.kind === "disabled"
      ? [`Enabled${where}.`, `Reading was not disabled${where}.`]
      : [`Restored ${describeSwitch(which)}.`, `${describeSwitch(which)} was not revoked.`];
  const unchanged = left.length > 0 ? "Nothing changed." : `${needless} Nothing changed.`;
  return { message: wasSet ? done : unchanged, warning: warnings.join(" ") };
}
