import { changes, describeChange } from "../../admin/changes.js";
import { listKeys } from "../../admin/keys.js";
import { type Names, namesOf, suggestedNames } from "../../admin/names.js";
import { switchStatus } from "../../admin/switches.js";
import type { Author, Change, NamedKey, Switch } from "../../domain/controls.js";
import { suggestions } from "../form.js";
import { badge, banner, type Content, card, empty, html, link, table, time, to, written } from "../html.js";
import { authorLine, named, namedWithId, reasonOf } from "../names.js";
import { type Page, postForm, reasonField, type Visit } from "../page.js";

const MAX_CHANGES = 50;

export const KINDS = { requester: "A person", task: "A task", run: "A run" };
export const ROLES: Record<NamedKey["role"], string> = { host: "A host", metrics: "Metrics only" };

export function subjectOf({ kind, target = "" }: Switch, names: Names): Content {
  if (kind === "disabled") return "All reading";
  if (kind === "task") return html`Task ${link(to("task", { id: target }), written(target), "long")}`;
  return kind === "run" ? html`Run <code>${target}</code>` : namedWithId(names, target);
}

const undoLink = ({ kind, target, workspace }: Switch): string =>
  to("undo", { kind, target, all: workspace ? "" : "1" });

function readingCard({ workspaces }: Visit, disabled: (Switch & Author) | undefined): Content {
  return card(
    html`Reading ${disabled ? badge("bad", "Disabled") : badge("good", "Enabled")}`,
    disabled && html`<div>${reasonOf(disabled)}${authorLine(disabled)}</div>`,
    {
      about: `The main switch${disabled && !disabled.workspace && workspaces.length > 1 ? ", thrown for every workspace" : ""}. Running servers obey it on their next call.`,
      action: disabled
        ? link(undoLink(disabled), "Enable reading…", "button primary")
        : link(to("stop", { kind: "disabled" }), "Disable all reading…", "button"),
    },
  );
}

function stoppedCard(
  { form, workspaces }: Visit,
  stopped: (Switch & Author)[],
  names: Names,
  people: string[],
): Content {
  const rows = stopped.map((one) => [
    html`${subjectOf(one, names)}${!one.workspace && workspaces.length > 1 && html`<small>In every workspace</small>`}`,
    [reasonOf(one), authorLine(one)],
    link(undoLink(one), "Restore…", "button slight"),
  ]);
  return card(
    "Stopped",
    html`${rows.length > 0 ? table(["Who or what", "Reason", ""], rows) : empty("Nobody is stopped", "Stop a person, a task or a run here. It can be restored at any time.")}
      <form action="stop" class="fields apart">
        ${form.select("kind", "Stop", KINDS)}
        ${form.input("target", "Name or id", { suggestions: "people" })}
        <div class="row submit"><button>Continue…</button></div>
        ${suggestions("people", people)}
      </form>`,
    { about: "Nothing is read or published for these." },
  );
}

function keysCard(visit: Visit, keys: NamedKey[]): Content {
  const { form } = visit;
  const rows = keys.map((key) => [
    html`<b>${written(key.name)}</b>`,
    ROLES[key.role],
    [reasonOf(key), authorLine(key)],
    link(to("remove-key", { name: key.name }), "Remove…", "button slight"),
  ]);
  const fields = html`<div class="fields four apart">
    ${form.input("name", "New key's name", { placeholder: "support-bot" })}
    ${form.select("role", "For", ROLES)}
    ${reasonField(visit)}
    <div class="row submit"><button>Add key</button></div>
  </div>`;
  return card(
    "Keys",
    [
      rows.length > 0
        ? table(["Name", "For", "Reason", ""], rows)
        : empty(
            "No named keys",
            "Give each host a key of its own. The record then names the host, and you can shut one out without the others.",
          ),
      postForm(visit, "add-key", fields),
    ],
    {
      about:
        "For hosts that call the server over HTTP, in every workspace. A key is shown once, and kept only as a hash.",
    },
  );
}

function changesCard(made: Change[], names: Names): Content {
  const rows = made
    .toReversed()
    .map((change) => [
      time(change.atMs),
      change.action.endsWith("requester") && change.target
        ? html`${describeChange({ ...change, target: undefined })} ${named(names, change.target)}`
        : html`<span class="long">${written(describeChange(change))}</span>`,
      written(change.by),
      reasonOf(change),
    ]);
  const body =
    rows.length > 0
      ? table(["Time", "Change", "By", "Reason"], rows)
      : empty("No changes yet", "Each change of a switch, a key or the rules is kept here, with who, when and why.");
  return card("Record of changes", body, {
    about: html`The newest ${MAX_CHANGES}. <code>readgate audit --changes</code> lists them all.`,
  });
}

export async function switchesPage(visit: Visit): Promise<Page> {
  const { installation, workspace } = visit;
  const [status, keys, made] = await Promise.all([
    switchStatus(installation),
    listKeys(installation),
    changes(installation, { workspace }, MAX_CHANGES),
  ]);
  const switches = status.switches.filter((one) => (one.workspace ?? workspace) === workspace);
  const [names, { people }] = await Promise.all([
    namesOf(
      visit,
      [...switches, ...made].map(({ target }) => target),
    ),
    suggestedNames(visit),
  ]);
  return {
    section: "switches",
    title: "Switches and keys",
    about: "They act through the store, so they work while Slack does not.",
    body: [
      !status.lastDecision &&
        banner(
          "warn",
          "This store holds no decisions",
          html`A switch stops only the servers that use it: <code>${status.location}</code>`,
        ),
      readingCard(
        visit,
        switches.find(({ kind }) => kind === "disabled"),
      ),
      stoppedCard(
        visit,
        switches.filter(({ kind }) => kind !== "disabled"),
        names,
        people,
      ),
      keysCard(visit, keys),
      changesCard(made, names),
    ],
  };
}
