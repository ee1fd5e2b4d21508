import type { Author, Switch } from "../domain/controls.js";
import { TASK_ID, USER_ID, WORKSPACE_ID } from "../domain/facts.js";
import { ok, SetupError } from "../domain/result.js";
import { lastDecision } from "./audit.js";
import { authorOf, type ChangeNote, holdsCredential } from "./author.js";
import type { Installation } from "./installation.js";
import { type Checked, problem } from "./problem.js";
import { unknownWorkspaceWarning } from "./workspaces.js";

export const RUN_ID = /^run_[0-9a-f]{24}$/;

/** A wrong value is not repeated: it may be a run's key. */
const TARGETS = {
  requester: { form: USER_ID, expected: "expected a Slack user id such as U0123ABCD" },
  task: { form: TASK_ID, expected: "expected a task's id as the host gave it. `readgate audit` lists ids" },
  run: {
    form: RUN_ID,
    expected: "expected a run's id (run_ and 24 hex digits), not its key. `readgate audit` lists ids",
  },
};

/** What a change did, in a sentence. */
export interface Switched {
  message: string;
  warning?: string;
}

export interface SwitchStatus {
  location: string;
  /** Those that are set, newest first. */
  switches: (Switch & Author)[];
  /** In ISO form. It shows whether servers really use this store. */
  lastDecision?: string;
}

export async function switchStatus(installation: Installation): Promise<SwitchStatus> {
  const { store, location } = await installation.store();
  const [switches, last] = await Promise.all([store.switches(), lastDecision(installation)]);
  return { location, switches, lastDecision: last };
}

/** What a switch stops, such as `U0123ABCD in T0123ABCD` or `task "ticket-4711"`. */
export function describeSwitch({ kind, target, workspace }: Switch): string {
  const what = { disabled: "all reading", requester: target, task: `task ${JSON.stringify(target)}`, run: target }[
    kind
  ];
  return workspace && kind !== "run" ? `${what} in ${workspace}` : `${what}`;
}

function undoCommand({ kind, target, workspace }: Switch): string {
  const command = kind === "disabled" ? "enable" : `restore --${kind}${kind === "task" ? "" : ` ${target}`}`;
  return `\`readgate ${command}${workspace && kind !== "run" ? ` --workspace ${workspace}` : ""}\``;
}

/** The switch as the store keeps it. A run belongs to one workspace, so its switch always names that one. */
export async function checkSwitch(
  installation: Installation,
  { kind, target = "", workspace }: Switch,
): Promise<Checked<Switch>> {
  if (workspace !== undefined && !WORKSPACE_ID.test(workspace)) {
    return problem("workspace", "expected a team id such as T0123ABCD");
  }
  if (kind === "disabled") return ok({ kind, workspace });
  const { form, expected } = TARGETS[kind];
  if (!form.test(target) || holdsCredential(target)) return problem(kind, expected);
  if (kind !== "run") return ok({ kind, target, workspace });
  const { store, location } = await installation.store();
  const run = await store.findRun(target);
  if (run && (workspace ?? run.workspace) === run.workspace) return ok({ kind, target, workspace: run.workspace });
  const of = workspace ? ` of ${workspace}` : "";
  throw new SetupError(
    `Nothing was changed: there is no ${target}${of} in ${location}. Check the id and READGATE_STORE.`,
  );
}

/** Slack is not asked, so these are the only signs of a mistyped id. */
async function typoWarnings(installation: Installation, { kind, target = "", workspace }: Switch): Promise<string[]> {
  const warnings = await unknownWorkspaceWarning(installation, workspace);
  if (kind === "requester" && !(await lastDecision(installation, { requester: target }))) {
    warnings.push(`The audit trail has nothing by ${target}. Check the id.`);
  }
  if (kind === "task" && (await (await installation.store()).store.runsOfTask(target, 1)).length === 0) {
    warnings.push("The store has no run of that task. Check the id.");
  }
  return warnings;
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
export async function throwSwitch(
  installation: Installation,
  asked: Switch,
  note: ChangeNote,
): Promise<Checked<Switched>> {
  const author = authorOf(note);
  if (!author.ok) return author;
  const which = await checkSwitch(installation, asked);
  if (!which.ok) return which;
  const isNew = await (await installation.store()).store.setSwitch(which.value, author.value);
  const warnings = await typoWarnings(installation, which.value);
  const message = `${thrownMessage(which.value)}${isNew ? "" : " That was so already."}`;
  return ok({ message, warning: warnings.join(" ") || undefined });
}

export async function undoSwitch(
  installation: Installation,
  asked: Switch,
  note: ChangeNote,
): Promise<Checked<Switched>> {
  const author = authorOf(note);
  if (!author.ok) return author;
  const checked = await checkSwitch(installation, asked);
  if (!checked.ok) return checked;
  const which = checked.value;
  const { store } = await installation.store();
  const wasSet = await store.clearSwitch(which, author.value);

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
  return ok({ message: wasSet ? done : unchanged, warning: warnings.join(" ") || undefined });
}
