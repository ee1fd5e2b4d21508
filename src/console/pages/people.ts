import { personDetail } from "../../admin/find.js";
import type { Asked } from "../../admin/memo.js";
import { channelName, lookUp, nameIn, namesOf } from "../../admin/names.js";
import { readableBy } from "../../admin/reach.js";
import { type Ending, isRead, listRequests, type Request, type Tally, tally } from "../../admin/requests.js";
import { switchesIn } from "../../admin/switches.js";
import type { Person } from "../../domain/facts.js";
import { printable } from "../../domain/words.js";
import { weekStart } from "../filter.js";
import {
  banner,
  type Content,
  card,
  counted,
  empty,
  html,
  type Item,
  items,
  link,
  number,
  prose,
  quiet,
  table,
  time,
  to,
  written,
} from "../html.js";
import { allNamed, named, whyAndWho, withRemedy } from "../names.js";
import type { Handler, Page, Visit } from "../page.js";
import { picked } from "../picker.js";
import { cutBanner, requestsTable } from "./activity.js";
import { signInsCard } from "./sign-ins.js";
import { undoLink } from "./switches.js";

const MAX_ROWS = 100;
const MAX_CHANNELS = 200;
const RECENT_REQUESTS = 10;

/** The tallies that a page has room for, each with the name of its person or channel. */
async function commonest(visit: Visit, tallied: Tally<string>[]): Promise<(Tally<string> & { name: Content })[]> {
  const ids = tallied.slice(0, MAX_ROWS).map(({ key }) => key);
  const names = await namesOf(visit, ids);
  return tallied.slice(0, MAX_ROWS).map((one) => ({ ...one, name: named(names, one.key) }));
}

/** Lists people or channels, each with its number of requests and the day of the last one. */
export async function tallyCard(visit: Visit, title: string, tallied: Tally<string>[]): Promise<Content> {
  const rows = (await commonest(visit, tallied)).map(
    ({ name, requests }): Item => [
      name,
      html`<small>${counted(requests.length, "request")}, last on ${time(requests[0].atMs, "day")}</small>`,
    ],
  );
  const about =
    tallied.length > MAX_ROWS
      ? `The commonest ${MAX_ROWS} of ${number(tallied.length)}.`
      : "In all the requests on record.";
  return card(title, items(rows, quiet("None.")), { about });
}

/** The newest of these requests, with a link to Activity under the same filter. */
export async function requestsCard(visit: Visit, title: string, requests: Request[], filter: object): Promise<Content> {
  if (requests.length === 0) return card(title, quiet("None."));
  const action = link(to("activity", { ...filter, period: "all" }), `See ${counted(requests.length, "request")}`);
  return card(title, await requestsTable(visit, requests.slice(0, RECENT_REQUESTS)), { action });
}

export async function peoplePage(visit: Visit): Promise<Page> {
  const { requests, cutAtMs } = await listRequests(visit, { sinceMs: weekStart(visit.now()) });
  const askers = tally(requests, ({ requester }) => [requester]);
  const rows = (await commonest(visit, askers)).map(({ key: person, name, requests: own }) => {
    const total = (show?: Ending): Content => {
      const { length } = own.filter(({ ending }) => ending === (show ?? ending));
      return length > 0 ? link(to("activity", { person, show }), number(length)) : html`<span class="quiet">0</span>`;
    };
    return [name, total(), total("refused"), total("shared"), time(own[0].atMs)];
  });
  const columns = ["Person", "Requests", "Refused", "Shared", "Last request"];
  const nobody = empty("Nobody", "Each person who asks an agent something is listed here.");
  const about = askers.length > MAX_ROWS && `The busiest ${MAX_ROWS} of ${number(askers.length)}.`;
  return {
    section: "people",
    title: "People",
    about: "Who uses an agent, what it reads for them, and who is signed in from which AI app.",
    body: [
      html`<form action="person" class="card"><div class="fields">${visit.form.input("id", "Open a person's page", { pick: "person" })}<div class="row submit"><button>Open</button></div></div></form>`,
      cutBanner(cutAtMs),
      card("Asked in the last 7 days", table(columns, rows, nobody), { about }),
      await signInsCard(visit),
    ],
  };
}

async function readableCard(visit: Visit, asked: Asked<Person | undefined>): Promise<Content> {
  const title = "Their agent can read";
  const unchecked = (why: string): Content => card(title, empty("Could not check", prose(why)));
  const person = asked.ok && asked.value;
  if (!person) return unchecked(asked.ok ? "Slack doesn't know this person." : asked.error);
  const found = await readableBy(visit, person);
  if (!found.ok) return unchecked(found.error);
  const { channels, barred } = found.value;
  const names = new Map(channels.map((channel) => [channel.id, channelName(channel)]));
  const group = (label: string, isPrivate: boolean): [Content][] => {
    const ids = channels.filter((channel) => channel.private === isPrivate).map(({ id }) => id);
    const listed = html`<small>${counted(ids.length, label)}</small>${allNamed(names, ids, MAX_CHANNELS)}`;
    return ids.length > 0 ? [[listed]] : [];
  };
  const rows = [...group("private channel", true), ...group("public channel", false)];
  return card(title, items(rows, html`<p>${barred ? withRemedy(barred) : "No channel."}</p>`), {
    about:
      "When only they see the answer. In a channel, it depends on who else is there. An AI app reads the private ones only if they allowed that when they signed in.",
    action: link(to("access", { person: person.id }), "Check a channel"),
  });
}

export const personPage: Handler = async (visit) => {
  const id = await picked(visit, "id", "person");
  if (!id) return peoplePage(visit);
  const [{ requests, cutAtMs }, found, names, switches] = await Promise.all([
    listRequests(visit, { requester: id }),
    lookUp(visit, id, (slack) => slack.person(id)),
    namesOf(visit, [id]),
    visit.store().then((store) => switchesIn(store, visit.workspace)),
  ]);
  const person = found.ok ? found.value : undefined;
  const stopped = switches.find(({ kind, target }) => kind === "requester" && target === id);
  const read = tally(requests, ({ steps }) => steps.filter(isRead).map(({ source }) => source));
  const shares = requests.filter(({ ending }) => ending === "shared");
  const [readable, hasRead, shared, recent] = await Promise.all([
    readableCard(visit, found),
    tallyCard(visit, "Their agent has read", read),
    requestsCard(visit, "Private answers that they shared", shares, { person: id, show: "shared" }),
    requestsCard(visit, "Latest requests", requests, { person: id }),
  ]);
  return {
    section: "people",
    title: printable(nameIn(names, id)),
    about: html`${person && written(personDetail(person))} <code>${id}</code>`,
    actions: stopped
      ? link(undoLink(stopped), "Restore this person…", "button")
      : link(to("stop", { kind: "requester", target: id }), "Stop this person…", "button"),
    body: [
      stopped && banner("bad", "Agents read nothing for this person", whyAndWho(stopped)),
      cutBanner(cutAtMs),
      html`<div class="columns">${readable}${hasRead}</div>`,
      await signInsCard(visit, id),
      shared,
      recent,
    ],
  };
};
