import { changes, describeChange } from "../../admin/changes.js";
import { listKeys } from "../../admin/keys.js";
import { type Names, namesOf } from "../../admin/names.js";
import { switchStatus } from "../../admin/switches.js";
import type { Author, Change, NamedKey, Switch } from "../../domain/controls.js";
import { USER_ID } from "../../domain/facts.js";
import { badge, banner, type Content, card, empty, html, link, table, time, to, written } from "../html.js";
import { authorLine, named, namedWithId, reasonOf } from "../names.js";
import { type Page, postForm, reasonField, type Visit } from "../page.js";

const MAX_CHANGES = 50;

export const KINDS = { requester: "A person", task: "A task", run: "A request" };
export const ROLES: Record<NamedKey["role"], string> = { host: "A bot or agent", metrics: "Metrics only" };

export function subjectOf({ kind, target = "" }: Switch, names: Names): Content {
  if (kind === "disabled") return "All reading";
  if (kind === "task")
    return html`Task ${link(to("activity", { task: target, period: "all" }), written(target), "long")}`;
  return kind === "run"
    ? html`Request ${link(to("request", { id: target }), html`<code>${target}</code>`)}`
    : namedWithId(names, target);
}

export const undoLink = ({ kind, target, workspace }: Switch): string =>
  to("undo", { kind, target, all: workspace ? "" : "1" });

function readingCard({ workspaces }: Visit, disabled: (Switch & Author) | undefined): Content {
  return card(
    html`Reading ${disabled ? badge("bad", "Disabled") : badge("good", "Enabled")}`,
    disabled && html`<div>${reasonOf(disabled)}${authorLine(disabled)}</div>`,
    {
      about: `The main switch${disabled && !disabled.workspace && workspaces.length > 1 ? ", off in every workspace" : ""}. A change takes effect at once.`,
      action: disabled
        ? link(undoLink(disabled), "Enable reading…", "button primary")
        : link(to("stop", { kind: "disabled" }), "Disable all reading…", "button"),
    },
  );
}

function stoppedCard({ form, workspaces }: Visit, stopped: (Switch & Author)[], names: Names): Content {
  const rows = stopped.map((one) => [
    html`${subjectOf(one, names)}${!one.workspace && workspaces.length > 1 && html`<small>In every workspace</small>`}`,
    [reasonOf(one), authorLine(one)],
    link(undoLink(one), "Restore…", "button slight"),
  ]);
  return card(
    "Stopped",
    html`${rows.length > 0 ? table(["Who or what", "Reason", ""], rows) : empty("Nobody is stopped", "Stop a person, a task or a request here. It can be restored at any time.")}
      <form action="stop" class="fields apart">
        ${form.select("kind", "Stop", KINDS)}
        ${form.input("target", "Name or id", { pick: "person", help: "A task or a request is easier to stop from its page under Activity." })}
        <div class="row submit"><button>Continue…</button></div>
      </form>`,
    {
      about:
        "Agents read nothing for these, and their answers are held back. A task is one conversation with an agent, with all that it remembers.",
    },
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
            "Give each bot a key of its own. Activity then names the bot, and you can shut one out without the others.",
          ),
      postForm(visit, "add-key", fields),
    ],
    {
      about:
        "For bots and agents that call readgate over HTTP, in every workspace. A key is shown once, and kept only as a hash.",
    },
  );
}

function changesCard(made: Change[], names: Names): Content {
  const rows = made
    .toReversed()
    .map((change) => [
      time(change.atMs),
      change.target && USER_ID.test(change.target) && !/task|key/.test(change.action)
        ? html`${describeChange({ ...change, target: undefined }).replace("Revoked", "Stopped")} ${named(names, change.target)}`
        : html`<span class="long">${written(describeChange(change).replace(/^Revoked/, "Stopped"))}</span>`,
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
  const names = await namesOf(
    visit,
    [...switches, ...made].map(({ target }) => target),
  );
  return {
    section: "switches",
    title: "Switches and keys",
    about: "Stop everything, one person or one bot. These work even while Slack is down.",
    body: [
      !status.lastDecision &&
        banner(
          "warn",
          "No agent has used this store yet",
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
      ),
      keysCard(visit, keys),
      changesCard(made, names),
    ],
  };
}
