import { describeChange, lastDecision } from "../../admin/audit.js";
import { type Names, namesOf } from "../../admin/names.js";
import { switchesIn } from "../../admin/switches.js";
import type { Author, Change, NamedKey, Switch } from "../../domain/controls.js";
import { USER_ID } from "../../domain/facts.js";
import { badge, banner, type Content, card, empty, html, link, table, time, to, written } from "../html.js";
import { named, namedWithId, reasonOf, whyAndWho } from "../names.js";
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
    disabled && html`<div>${whyAndWho(disabled)}</div>`,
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
    whyAndWho(one),
    link(undoLink(one), "Restore…", "button slight"),
  ]);
  const nobody = empty("Nobody is stopped", "Stop a person, a task or a request here. It can be restored at any time.");
  const stop = html`<form action="stop" class="fields apart">
    ${form.select("kind", "Stop", KINDS)}
    ${form.input("target", "Name or id", { pick: "person", help: "A task or a request is easier to stop from its page under Activity." })}
    <div class="row submit"><button>Continue…</button></div>
  </form>`;
  const about =
    "Agents read nothing for these, and their answers are held back. A task is one conversation with an agent, with all that it remembers.";
  return card("Stopped", [table(["Who or what", "Reason", ""], rows, nobody), stop], { about });
}

function keysCard(visit: Visit, keys: NamedKey[]): Content {
  const { form } = visit;
  const rows = keys.map((key) => [
    html`<b>${written(key.name)}</b>`,
    ROLES[key.role],
    whyAndWho(key),
    link(to("remove-key", { name: key.name }), "Remove…", "button slight"),
  ]);
  const fields = html`<div class="fields four apart">
    ${form.input("name", "New key's name", { placeholder: "support-bot" })}
    ${form.select("role", "For", ROLES)}
    ${reasonField(visit)}
    <div class="row submit"><button>Add key</button></div>
  </div>`;
  const help =
    "Give each bot a key of its own. Activity then names the bot, and you can shut one out without the others.";
  const listed = table(["Name", "For", "Reason", ""], rows, empty("No named keys", help));
  const about =
    "For bots and agents that call readgate over HTTP, in every workspace. A key is shown once, and kept only as a hash.";
  return card("Keys", [listed, postForm(visit, "add-key", fields)], { about });
}

function changeCell(change: Change, names: Names): Content {
  const { action, target = "" } = change;
  const words = (described: Change): string => describeChange(described).replace(/^Revoked/, "Stopped");
  return USER_ID.test(target) && !/task|key/.test(action)
    ? html`${words({ ...change, target: undefined })} ${named(names, target)}`
    : html`<span class="long">${written(words(change))}</span>`;
}

function changesCard(made: Change[], names: Names): Content {
  const rows = made.map((change) => [
    time(change.atMs),
    changeCell(change, names),
    written(change.by),
    reasonOf(change),
  ]);
  const help = "Each change of a switch, a key or the rules is kept here, with who, when and why.";
  const listed = table(["Time", "Change", "By", "Reason"], rows.reverse(), empty("No changes yet", help));
  const about = html`The newest ${MAX_CHANGES}. <code>readgate audit --changes</code> lists them all.`;
  return card("Record of changes", listed, { about });
}

export async function switchesPage(visit: Visit): Promise<Page> {
  const [store, { workspace }] = [await visit.store(), visit];
  const [switches, keys, made, last] = await Promise.all([
    switchesIn(store, workspace),
    store.keys(),
    store.changes({ workspace }, MAX_CHANGES),
    lastDecision(store),
  ]);
  const targets = [...switches, ...made].map(({ target }) => target);
  const names = await namesOf(visit, targets);
  const disabled = switches.find(({ kind }) => kind === "disabled");
  const stopped = switches.filter(({ kind }) => kind !== "disabled");
  const whichStore = html`A switch stops only the servers that use it: <code>${store.location}</code>`;
  return {
    section: "switches",
    title: "Switches and keys",
    about: "Stop everything, one person or one bot. These work even while Slack is down.",
    body: [
      !last && banner("warn", "No agent has used this store yet", whichStore),
      readingCard(visit, disabled),
      stoppedCard(visit, stopped, names),
      keysCard(visit, keys),
      changesCard(made, names),
    ],
  };
}
