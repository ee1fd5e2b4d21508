import { nameIn, namesOf } from "../../admin/names.js";
import { listSignIns, removeSignIns } from "../../admin/signins.js";
import { clientLabel } from "../../domain/sign-in.js";
import { badge, type Content, card, counted, empty, html, link, number, table, time, to, written } from "../html.js";
import { named, namedWithId } from "../names.js";
import { confirmation, type Handler, noteOf, rejectAll, type Visit } from "../page.js";

const MAX_PEOPLE = 100;

/** The sign-ins of one person, or of those who signed in most recently. */
export async function signInsCard(visit: Visit, only?: string): Promise<Content> {
  const all = await listSignIns(visit.installation, { workspace: visit.workspace, person: only });
  const shown = all.slice(0, MAX_PEOPLE);
  const names = await namesOf(
    visit,
    shown.map(({ person }) => person),
  );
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
  return card(
    "Signed in from an AI app",
    rows.length > 0
      ? table(["Person", "App", "May read", "Since", "Last used", ""], rows)
      : only
        ? html`<p class="quiet">Not from any app.</p>`
        : empty("Nobody", help),
    {
      about:
        all.length > MAX_PEOPLE &&
        `The latest ${MAX_PEOPLE} of ${number(all.length)} people. Each person's own page has theirs.`,
    },
  );
}

export const endSignInsPage: Handler = async (visit) => {
  const person = visit.form.get("person");
  const [found] = person ? await listSignIns(visit.installation, { workspace: visit.workspace, person }) : [];
  const frame = { section: "people", title: "End their sign-ins?" } as const;
  if (!found) return { ...frame, status: 404, body: empty("They are not signed in", link("people", "See who is")) };
  const stop = link(to("stop", { kind: "requester", target: person }), "stop them");
  return confirmation(visit, frame, {
    facts: [
      ["Who", namedWithId(await namesOf(visit, [person]), person)],
      [
        "What",
        `${counted(found.signIns.length, "sign-in")}${found.searchGrantedAtMs ? ", and their permission to search as them" : ""}`,
      ],
      [
        "Effect",
        html`Their AI apps can no longer read Slack until they sign in again. To keep them out, ${stop} instead.`,
      ],
    ],
    fields: visit.form.hidden("person"),
    action: "end-sign-ins",
    verb: "End the sign-ins",
  });
};

export const endSignInsAction: Handler = async (visit) => {
  const { form, installation, workspace } = visit;
  const [person, note] = [form.get("person"), noteOf(visit)];
  const ended = form.valid ? await removeSignIns(installation, { person, workspace }, note) : undefined;
  if (ended?.ok) {
    const name = nameIn(await namesOf(visit, [person]), person);
    return { redirect: "people", notice: { message: `${name} is signed out of every AI app.` } };
  }
  rejectAll(form, ended?.error ?? [], [], "reason");
  return endSignInsPage(visit);
};
