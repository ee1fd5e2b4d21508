import { nameIn, namesOf } from "../../admin/names.js";
import { checkSwitch, throwSwitch, undoSwitch } from "../../admin/switches.js";
import type { Switch } from "../../domain/controls.js";
import { attempt } from "../../domain/result.js";
import { Form } from "../form.js";
import { asSentence, confirmation, type Handler, type Visit } from "../page.js";
import { picked } from "../picker.js";
import { KINDS, subjectOf, switchesPage } from "./switches.js";

interface Direction {
  action: string;
  change: typeof throwSwitch;
  style: string;
  /** Follows "is" in the notice. */
  done: string;
  verbs: Record<Switch["kind"], string>;
  effects: Record<Switch["kind"], string>;
  /** The workspace that the switch names. */
  workspace(visit: Visit): string | undefined;
}

const UNDOABLE = "You can undo this at any time.";

const STOP: Direction = {
  action: "stop",
  change: throwSwitch,
  style: "danger",
  done: "stopped",
  verbs: {
    disabled: "Disable all reading",
    requester: "Stop this person",
    task: "Stop this task",
    run: "End this request",
  },
  effects: {
    disabled: `Agents read nothing from Slack, and answers that rest on Slack are held back, for everyone. ${UNDOABLE}`,
    requester: `Bots and their own AI apps read nothing for them, they cannot sign in, and answers on their way to them are held back. ${UNDOABLE}`,
    task: `Its agent reads nothing more, its answers are held back, and what it remembers cannot be used again. ${UNDOABLE}`,
    run: "Its agent reads nothing more, and its answer is held back. You can undo this until the request expires.",
  },
  // With one workspace, set the switch for all, as the commands do by default. They can then undo it without --workspace.
  workspace: ({ form, workspace, workspaces }) =>
    form.get("all") || (workspaces.length < 2 && !form.get("here")) ? undefined : workspace,
};

const UNDO: Direction = {
  action: "undo",
  change: undoSwitch,
  style: "primary",
  done: "allowed again",
  verbs: {
    disabled: "Enable reading",
    requester: "Restore this person",
    task: "Restore this task",
    run: "Restore this request",
  },
  effects: {
    disabled: "Agents read again from their next call.",
    requester: "Agents read for them again from their next call. So do the AI apps that they are still signed in from.",
    task: "Its agent reads and answers again.",
    run: "Its agent reads and answers again, unless the request has expired.",
  },
  workspace: ({ form, workspace }) => (form.get("all") ? undefined : workspace),
};

const isKind = (kind: string): kind is Switch["kind"] => kind === "disabled" || Object.hasOwn(KINDS, kind);

/** The switch that the form names. There is none when it is wrong, and the form then says why. */
async function switchOf(direction: Direction, visit: Visit): Promise<Switch | undefined> {
  const { form } = visit;
  const kind = form.get("kind");
  if (!isKind(kind)) return form.reject("kind", "Choose from the list.");
  const typed = kind === "task" ? form.typed("target") : form.get("target");
  const target = kind === "requester" ? await picked(visit, "target", "person") : typed;
  if (target === undefined) return undefined;
  const asked = { kind, target, workspace: direction.workspace(visit) };
  const checked = await attempt(() => checkSwitch(visit, asked));
  return checked.ok ? checked.value : form.reject("target", asSentence(checked.error.message));
}

async function confirmSwitch(direction: Direction, visit: Visit): ReturnType<Handler> {
  const which = await switchOf(direction, visit);
  if (!which) return switchesPage(visit);
  const { form, workspace, workspaces } = visit;
  const { kind, target = "" } = which;
  const names = await namesOf(visit, [which.target]);
  const canWiden = direction === STOP && workspaces.length > 1 && kind !== "run";
  const here = workspaces.find(({ id }) => id === (which.workspace ?? workspace));
  const isHere = canWiden || which.workspace !== undefined;
  // The form carries the id and the workspace that are shown. By the time it is sent, a name might lead to someone else,
  // or other workspaces be known.
  const confirmed = new Form({ kind, target, here: "1", all: "1" });
  return confirmation(visit, {
    section: "switches",
    title: `${direction.verbs[kind]}?`,
    facts: [
      ["Who or what", subjectOf(which, names)],
      ["Where", isHere ? (here?.name ?? which.workspace) : "Every workspace"],
      ["Effect", direction.effects[kind]],
    ],
    fields: [
      confirmed.hidden("kind", "target", isHere ? "here" : "all"),
      canWiden && form.checkbox("all", "In every workspace", "Not only in this one."),
    ],
    action: direction.action,
    verb: direction.verbs[kind],
    style: direction.style,
    async change(note) {
      const { warning } = await direction.change(visit, which, note);
      const what = { disabled: "Reading", requester: nameIn(names, target), task: "The task", run: "The request" }[
        kind
      ];
      // After an undo, a warning means that another switch still stops the same thing.
      const message = direction === UNDO && warning ? undefined : `${what} is ${direction.done}.`;
      return { redirect: "switches", notice: { message, warning } };
    },
  });
}

export const stopPage: Handler = (visit) => confirmSwitch(STOP, visit);
export const undoPage: Handler = (visit) => confirmSwitch(UNDO, visit);
