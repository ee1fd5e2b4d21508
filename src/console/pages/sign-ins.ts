import { nameIn, namesOf } from "../../admin/names.js";
import { listSignIns, removeSignIns } from "../../admin/signins.js";
import { clientLabel } from "../../domain/sign-in.js";
import {
  badge,
  type Content,
  card,
  counted,
  empty,
  html,
  link,
  number,
  quiet,
  table,
  time,
  to,
  written,
} from "../html.js";
import { named, namedWithId } from "../names.js";
import { confirmation, type Handler, type Visit } from "../page.js";

const MAX_PEOPLE = 100;

/** The sign-ins of one person, or of those who signed in most recently. */
export async function signInsCard(visit: Visit, only?: string): Promise<Content> {
  const all = await listSignIns(await visit.store(), { workspace: visit.workspace, person: only });
  const shown = all.slice(0, MAX_PEOPLE);
  const ids = shown.map(({ person }) => person);
  const names = await namesOf(visit, ids);
  const rows = shown.flatMap(({ person, signIns, searchGrantedAtMs }) => {
    const own: Content[][] = signIns.map((signIn) => [
      written(clientLabel(signIn)),
      signIn.private ? badge("warn", "Private channels too") : "Public channels",
      time(signIn.signedInAtMs, "day"),
      time(signIn.usedAtMs, "day"),
    ]);
    if (searchGrantedAtMs) own.push(["Search", "Slack's search, as them", time(searchGrantedAtMs, "day"), undefined]);
    const end = link(to("end-sign-ins", { person }), own.length > 1 ? "End all…" : "End…", "button slight");
    return own.map((cells, index) => [index === 0 && named(names, person), ...cells, index === 0 && end]);
  });
  const help = html`People can use readgate from Claude, ChatGPT, Cursor or VS Code once sign-in is ${link("setup#sign-in", "set up")}.`;
  const none = only ? quiet("Not from any app.") : empty("Nobody", help);
  const latest = `The latest ${MAX_PEOPLE} of ${number(all.length)} people. Each person's own page has theirs.`;
  const columns = ["Person", "App", "May read", "Since", "Last used", ""];
  return card("Signed in from an AI app", table(columns, rows, none), { about: all.length > MAX_PEOPLE && latest });
}

export const endSignInsPage: Handler = async (visit) => {
  const { form, workspace } = visit;
  const person = form.get("person");
  const [found] = person ? await listSignIns(await visit.store(), { workspace, person }) : [];
  const frame = { section: "people", title: "End their sign-ins?" } as const;
  if (!found) return { ...frame, status: 404, body: empty("They are not signed in", link("people", "See who is")) };
  const stop = link(to("stop", { kind: "requester", target: person }), "stop them");
  const names = await namesOf(visit, [person]);
  const search = found.searchGrantedAtMs ? ", and their permission to search as them" : "";
  const effect = html`Their AI apps can no longer read Slack until they sign in again. To keep them out, ${stop} instead.`;
  return confirmation(visit, {
    ...frame,
    facts: [
      ["Who", namedWithId(names, person)],
      ["What", `${counted(found.signIns.length, "sign-in")}${search}`],
      ["Effect", effect],
    ],
    fields: form.hidden("person"),
    action: "end-sign-ins",
    verb: "End the sign-ins",
    async change(note) {
      await removeSignIns(visit, { person, workspace }, note);
      return { redirect: "people", notice: { message: `${nameIn(names, person)} is signed out of every AI app.` } };
    },
  });
};
